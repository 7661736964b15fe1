import { lstatSync, realpathSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";
import { agentEnvironment, findAgent, missingAgent, NOT_FOUND } from "../../agent/find-agent.ts";
import { type Config, loadConfig } from "../../config/config.ts";
import { homeFolder } from "../../config/locations.ts";
import { packageRoot } from "../../package-root.ts";
import { appendPrivately } from "../../system/private-file.ts";
import { errorCode, errorMessage } from "../../system/problem.ts";
import type { Environment, Program } from "../../system/program.ts";
import { invocation, say, warner } from "../session.ts";
import { launch } from "../wrapper/launch.ts";
import { catalogueFiles } from "./catalogues.ts";
import { CATALOGUES_VARIABLE, logVariables, SPEAKER } from "./variables.ts";

const warn = warner(SPEAKER);

/** `cursor-agent-logged`: cursor-agent, with the traffic log loaded into it. Returns the exit code. */
export async function runLogged(args: string[]): Promise<number> {
  const config = await loadConfig(invocation()).catch((error) => void warn(errorMessage(error)));
  const named = config?.options.agent_bin ?? process.env.CURSOR_AGENT_BIN;
  const agent = await findOtherAgent(named, process.env).catch(errorMessage);
  if (typeof agent !== "object") {
    warn(agent ?? missingAgent(named));
    return NOT_FOUND;
  }
  // Absolute, since the agent and its commands change folder.
  const file = resolve(logVariables(process.env, warn).file);
  const obstacle = createLog(file);
  if (obstacle) {
    warn(`${file} ${obstacle}, so nothing is logged; set CURSOR_AUTO_LOG to another file`);
  } else {
    say(SPEAKER, `logging to ${file}`);
    Object.assign(process.env, preloadVariables(file, config));
  }
  return (await launch({ agent, args, warn })).exitCode;
}

/** This command may be what CURSOR_AGENT_BIN names, so that the wrapper and plans are logged. */
async function findOtherAgent(named: string | undefined, env: Environment): Promise<Program | undefined> {
  const agent = await findAgent({ named, env, home: homeFolder(env) });
  if (!agent || !basename(realpathSync(agent.leadingArgs[0] ?? agent.path)).startsWith(SPEAKER)) return agent;
  // The search passes over a program that it believes to have been started often enough.
  return findOtherAgent(named, agentEnvironment(env, agent));
}

/** Says why the log cannot be used, if it cannot. */
function createLog(file: string): string | undefined {
  try {
    // A pipe would block the agent, and a link in a cloned repository could point at any file.
    if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false) return "is not a regular file";
    appendPrivately(file, "");
    return undefined;
  } catch (error) {
    return `cannot be written (${errorCode(error) ?? errorMessage(error)})`;
  }
}

function preloadVariables(file: string, config: Config | undefined): Environment {
  const preload = join(packageRoot, "dist", "traffic-preload.cjs");
  const option = `--require "${preload.replace(/["\\]/g, "\\$&")}"`;
  const existing = process.env.NODE_OPTIONS ?? "";
  return {
    NODE_OPTIONS: existing.includes(option) ? existing : `${existing} ${option}`.trim(),
    CURSOR_AUTO_LOG: file,
    [CATALOGUES_VARIABLE]: catalogueFiles(config?.paths).join(delimiter),
  };
}
