import type { Invocation } from "../../config/locations.ts";
import { learnFromLog } from "../../learn/learn.ts";
import { count } from "../../system/terminal-text.ts";
import { print, printJson } from "../output.ts";
import { openContext } from "../session.ts";

export async function learn(options: { json?: boolean }, flags: Invocation["flags"]): Promise<void> {
  const app = await openContext(flags);
  const lesson = await learnFromLog(app);
  const { lines, usable, skipped, signatures, written, kept, removed, min_agree, file } = lesson;
  if (written > 0 && !app.config.options.memory) app.warn("set ROUTER_MEMORY=1 to use what was learned");
  if (options.json) return printJson(lesson);
  print(
    `router: read ${count(lines, "line")} (${usable} usable, ${skipped} skipped), ${count(signatures, "signature")}; ` +
      `${count(written, "override")} written, ${kept} kept, ${removed} removed (min_agree=${min_agree}) -> ${file}`,
  );
}
