import { locate } from "../../config/locations.ts";
import { logArchives } from "../../system/log-file.ts";
import { errorCode, InputError } from "../../system/problem.ts";
import { readModelIds } from "../../traffic/model-ids.ts";
import { summariseTraffic } from "../../traffic/summary.ts";
import { trafficText } from "../../traffic/summary-text.ts";
import { print, printJson } from "../output.ts";
import { invocation } from "../session.ts";
import { catalogueFiles } from "../traffic/catalogues.ts";
import { logFile } from "../traffic/variables.ts";

export async function traffic(named: string | undefined, options: { json?: boolean }): Promise<void> {
  const file = named ?? logFile(process.env);
  const models = readModelIds(catalogueFiles(locate(invocation())));
  const summary = await summariseTraffic([...logArchives(file), file], models).catch((error) => {
    const code = errorCode(error);
    if (!code) throw error;
    const message = `cannot be read (${code}); run cursor-agent-logged first, or name its log`;
    throw new InputError({ source: file, message });
  });
  if (options.json) printJson(summary);
  else print(...trafficText(summary));
}
