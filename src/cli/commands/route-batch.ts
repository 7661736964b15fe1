import { once } from "node:events";
import { routeJson, routePrompt } from "../../route/route.ts";
import type { Router } from "../../route/router.ts";
import { parseObject } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { EXIT } from "../command-line.ts";
import { say } from "../session.ts";
import { MAX_PROMPT_BYTES } from "../stdin.ts";

/** One line out for each line in, so a bad line gives an error object and the rest keep their places. */
export async function routeBatch(router: Router): Promise<void> {
  let number = 0;
  for await (const line of readLines(process.stdin, MAX_PROMPT_BYTES)) {
    number++;
    if (!line.text.trim()) continue;
    const prompt = line.cut ? undefined : parseObject(line.text)?.prompt;
    let result: object;
    if (typeof prompt === "string") {
      result = routeJson(await routePrompt(router, prompt));
    } else {
      const error = line.cut
        ? "the line is over the limit for a prompt"
        : 'write each line as {"prompt": "…"}';
      say("router", `stdin:${number}: ${error}`);
      process.exitCode = EXIT.usage;
      result = { error, line: number };
    }
    if (process.stdout.write(`${JSON.stringify(result)}\n`)) continue;
    if (
      process.stdout.destroyed ||
      (await once(process.stdout, "drain").then(
        () => false,
        () => true,
      ))
    )
      return;
  }
}
