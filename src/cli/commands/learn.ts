import * as z from "zod";
import type { AppContext } from "../../config/context.ts";
import type { Invocation } from "../../config/locations.ts";
import { giveFeedback, type Opinion } from "../../learn/feedback.ts";
import { judge } from "../../learn/judge.ts";
import { learnFromLog } from "../../learn/learn.ts";
import { caseOf } from "../../learn/sample.ts";
import { describeLabels, toLabels } from "../../models/labels.ts";
import { parseObject } from "../../system/json.ts";
import { InputError } from "../../system/problem.ts";
import { count, oneLine } from "../../system/terminal-text.ts";
import { print, printJson } from "../output.ts";
import { openContext } from "../session.ts";
import { isTerminal, readPipedText } from "../stdin.ts";

export async function learn(options: { json?: boolean }, flags: Invocation["flags"]): Promise<void> {
  const app = await openContext(flags);
  const learned = await learnFromLog(app);
  const { lines, usable, skipped, signatures, written, kept, removed, min_agree, file } = learned;
  if (written > 0 && !app.config.options.memory) app.warn("set ROUTER_MEMORY=1 to use what was learned");
  if (options.json) return printJson(learned);
  print(
    `router: read ${count(lines, "line")} (${usable} usable, ${skipped} skipped), ${count(signatures, "signature")}; ` +
      `${count(written, "override")} written, ${kept} kept, ${removed} removed (min_agree=${min_agree}) -> ${file}`,
  );
}

export async function feedback(
  options: Opinion & { json?: boolean },
  flags: Invocation["flags"],
): Promise<void> {
  const app = await openContext(flags);
  const { route, verdict, better, chatModel } = giveFeedback(app, options);
  if (chatModel) app.warn(`this folder's chat goes on with ${chatModel}`);
  const { labels, model, trace } = route;
  if (app.config.options.memory) await learnFromLog(app);
  if (better) {
    app.warn(
      app.config.options.memory
        ? `from now on, such a prompt gets ${better.model}`
        : "to apply this, run `cursor-auto config set memory 1` and `cursor-auto learn`",
    );
  } else if (verdict !== "ok") {
    app.warn(`no ${verdict === "over" ? "weaker" : "stronger"} model is on offer; add one to a ladder`);
  }
  if (options.json)
    return printJson({
      verdict,
      prompt_head: trace.prompt_head,
      model,
      ...labels,
      suggested: better ?? null,
      chat_model: chatModel ?? null,
    });
  const change = better ? ` -> ${better.model} (${describeLabels(better)})` : "";
  print(`${verdict}: "${oneLine(trace.prompt_head, 60)}" on ${model} (${describeLabels(labels)})${change}`);
}

const requestSchema = z.object({
  prompt: z.string().trim().min(1),
  picked: z.string(),
  parsed: z
    .object({ bucket: z.string(), latency: z.string().nullish(), effort: z.string().nullish() })
    .nullish(),
  reason: z.string().nullish(),
});

/** The original tool's way to have one route judged, in the foreground. */
export async function judgeOne(app: AppContext): Promise<void> {
  const request = requestSchema.safeParse(parseObject(isTerminal(0) ? "" : await readPipedText())).data;
  if (!request)
    throw new InputError('--judge-one reads {"prompt", "picked", "parsed", "reason"} as JSON on stdin');
  const { bucket = app.config.settings.ladders.defaultBucket, latency, effort } = request.parsed ?? {};
  const labels = toLabels(bucket, { latency, effort });
  await judge(app, caseOf(request.prompt, { model: request.picked, labels, reason: request.reason ?? "" }));
}
