import { onOff } from "../../config/values.ts";
import type { Warn } from "../../system/problem.ts";
import type { Environment } from "../../system/program.ts";
import { MEBIBYTE } from "../../system/text-file.ts";

export const SPEAKER = "cursor-agent-logged";
/** How the command tells the preload where model ids are listed. */
export const CATALOGUES_VARIABLE = "CURSOR_AUTO_LOG_CATALOGUES";

const DEFAULT_SCAN_CAP = 4 * MEBIBYTE;
const MAX_SCAN_CAP = 256 * MEBIBYTE;

export interface LogVariables {
  file: string;
  verbose: boolean;
  allHosts: boolean;
  scanCap: number;
}

export function logFile(env: Environment): string {
  return env.CURSOR_AUTO_LOG || "cursor-auto.log";
}

/** A bad value gives a warning and the default, since it must not stop the agent. */
export function logVariables(env: Environment, warn: Warn): LogVariables {
  const isOn = (name: string): boolean => {
    const value = onOff.parse(env[name] || "0");
    if (value === undefined) warn(`${name} must be 1 or 0, so it is taken as 0`);
    return value ?? false;
  };
  const cap = env.CURSOR_AUTO_LOG_SCAN_CAP || String(DEFAULT_SCAN_CAP);
  const capIsValid = /^\d+$/.test(cap) && Number(cap) <= MAX_SCAN_CAP;
  if (!capIsValid)
    warn(`CURSOR_AUTO_LOG_SCAN_CAP must be 0 to ${MAX_SCAN_CAP} bytes, so ${DEFAULT_SCAN_CAP} is used`);
  return {
    file: logFile(env),
    verbose: isOn("CURSOR_AUTO_LOG_VERBOSE"),
    allHosts: isOn("CURSOR_AUTO_LOG_ALL_HOSTS"),
    scanCap: capIsValid ? Number(cap) : DEFAULT_SCAN_CAP,
  };
}
