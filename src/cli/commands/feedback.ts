import type { Invocation } from "../../config/locations.ts";
import { giveFeedback, type Opinion } from "../../learn/feedback.ts";
import { describeLabels } from "../../models/labels.ts";
import { oneLine } from "../../system/terminal-text.ts";
import { print, printJson } from "../output.ts";
import { openContext } from "../session.ts";

export async function feedback(
  options: Opinion & { json?: boolean },
  flags: Invocation["flags"],
): Promise<void> {
  const app = await openContext(flags);
  const { route, verdict, better } = giveFeedback(app, options);
  const { labels, model, trace } = route;
  if (better) {
    const switchOn = app.config.options.memory ? "" : ", and set ROUTER_MEMORY=1";
    app.warn(`to apply this, run \`cursor-auto learn\`${switchOn}`);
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
    });
  const change = better ? ` -> ${better.model} (${describeLabels(better)})` : "";
  print(`${verdict}: "${oneLine(trace.prompt_head, 60)}" on ${model} (${describeLabels(labels)})${change}`);
}
