import type { Invocation } from "../../config/locations.ts";
import { statsPage } from "../../stats/report/page.ts";
import { statsText } from "../../stats/report/text.ts";
import { collectStats, parseSince } from "../../stats/stats.ts";
import { replaceFile } from "../../system/private-file.ts";
import { errorCode, errorMessage, InputError } from "../../system/problem.ts";
import { statIfPresent } from "../../system/text-file.ts";
import { coloursFor, printJson } from "../output.ts";
import { openContext, say } from "../session.ts";

interface StatsOptions {
  json?: boolean;
  html?: string;
  since?: string;
}

export async function stats(options: StatsOptions, flags: Invocation["flags"]): Promise<void> {
  const since = options.since === undefined ? undefined : parseSince(options.since);
  const result = await collectStats(await openContext(flags, "cursor-auto"), since);
  if (options.html !== undefined) writePage(options.html, statsPage(result));
  if (options.json) printJson(result);
  else process.stdout.write(`${statsText(result, coloursFor(process.stdout))}\n`);
}

function writePage(file: string, page: string): void {
  const refuse = (message: string): InputError => new InputError({ source: "--html", message });
  // The page is renamed into place, which would replace a device or a pipe.
  if (!file || statIfPresent(file)?.isFile() === false)
    throw refuse(`"${file}" is not a file; name one, such as stats.html`);
  try {
    replaceFile(file, page);
  } catch (error) {
    throw refuse(
      `${file} cannot be written (${errorCode(error) ?? errorMessage(error)}); choose another place`,
    );
  }
  say("cursor-auto", `wrote ${file}`);
}
