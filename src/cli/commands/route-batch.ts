import type { AppContext } from "../../config/context.ts";
import { parseObject } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { explainRoute, routeJson, routePrompt } from "../../turn/decide.ts";
import { EXIT } from "../command-line.ts";
import { drained } from "../output.ts";
import { say } from "../session.ts";
import { MAX_PROMPT_BYTES } from "../stdin.ts";

/** One line out for each line in, so a bad line gives an error object and the rest keep their places. */
export async function routeBatch(app: AppContext, explain: boolean): Promise<void> {
  // Only the first prompt waits to learn whether Ollama is running.
  const later = (work: () => Promise<void>): void => void work();
  let routed = 0;
  let number = 0;
  for await (const line of readLines(process.stdin, MAX_PROMPT_BYTES)) {
    number++;
    if (!line.text.trim()) continue;
    const prompt = line.tail ? undefined : parseObject(line.text)?.prompt;
    let result: object;
    if (typeof prompt === "string") {
      const route = await routePrompt(routed++ > 0 ? { ...app, later } : app, prompt);
      if (explain) say("router", explainRoute(route));
      result = routeJson(route);
    } else {
      const error = line.tail
        ? "the line is over the limit for a prompt"
        : 'write each line as {"prompt": "…"}';
      say("router", `stdin:${number}: ${error}`);
      process.exitCode = EXIT.usage;
      result = { error, line: number };
    }
    if (!process.stdout.write(`${JSON.stringify(result)}\n`)) await drained(process.stdout);
  }
}
