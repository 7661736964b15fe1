import * as z from "zod";
import { describeFailure, diagnose } from "../agent/failure.ts";
import { agentEnvironment, agentNotFound, agentOf, HOW_TO_INSTALL } from "../agent/find-agent.ts";
import type { Config } from "../config/config.ts";
import { askProgram, type CommandResult } from "../system/command.ts";
import { parseObject } from "../system/json.ts";
import type { Environment } from "../system/program.ts";
import { oneLine, plainText } from "../system/terminal-text.ts";
import { explainError, type Finding, failed, note, ok } from "./finding.ts";

/** A cold start has been seen to take 34 s. */
const TIMEOUT_SEC = 45;
/** From this release on, agents that start together do not race for their settings file. */
const SAFE_IN_PARALLEL = "2026.07.06";
const REINSTALL = "install cursor-agent again, or set CURSOR_AGENT_BIN to its path";

const statusSchema = z.object({ isAuthenticated: z.boolean() });

export async function checkAgent(config: Config): Promise<Finding[]> {
  const { env } = config.invocation;
  try {
    const agent = await agentOf(config);
    if (!agent) return [failed("agent", agentNotFound(config.options.agent_bin), HOW_TO_INSTALL)];
    const ask = (...args: string[]): Promise<CommandResult> =>
      askProgram(agent, args, agentEnvironment(env, agent), TIMEOUT_SEC * 1000);
    const version = checkVersion(await ask("--version"));
    const found = [ok("agent", agent.path), version];
    return version.status === "failed" ? found : [...found, await checkLogin(ask, env)];
  } catch (error) {
    return [failed("agent", ...explainError(error, REINSTALL))];
  }
}

function checkVersion(reply: CommandResult): Finding {
  if (reply.code !== 0) return failed("version", explain(reply, "--version"), REINSTALL);
  const version = /\d{4}\.\d\d\.\d\d\S*/.exec(plainText(reply.stdout))?.[0];
  if (!version)
    return note("version", `"${oneLine(reply.stdout, 80)}" is not like Cursor's versions`, REINSTALL);
  if (version >= SAFE_IN_PARALLEL) return ok("version", version);
  return note("version", `${version} can fail when agents start together`, "run `cursor-agent update`");
}

async function checkLogin(
  ask: (...args: string[]) => Promise<CommandResult>,
  env: Environment,
): Promise<Finding> {
  // `status` knows only of a stored login.
  const key = ["CURSOR_API_KEY", "CURSOR_AUTH_TOKEN"].find((variable) => env[variable]);
  if (key) return ok("login", `${key} is set (not tried)`);
  // It exits with 0 when logged out too, and older releases answer only in words.
  const json = await ask("status", "--format", "json");
  const reply = json.code === 0 || json.timedOut ? json : await ask("status");
  const words = plainText(`${reply.stdout}\n${reply.stderr}`);
  const stated = statusSchema.safeParse(parseObject(reply.stdout)).data?.isAuthenticated;
  if (stated === false || /not logged in|authentication required/i.test(words))
    return failed("login", "not logged in", "run `cursor-agent login`, or set CURSOR_API_KEY");
  if (stated || /logged in/i.test(words)) return ok("login", "logged in");
  return note("login", explain(reply, "status"), "run `cursor-agent status` to see for yourself");
}

function explain({ timedOut, stderr }: CommandResult, question: string): string {
  const fallback = `\`${question}\` gave no ${timedOut ? `answer in ${TIMEOUT_SEC} s` : "usable answer"}`;
  return describeFailure(diagnose(stderr ?? "", fallback));
}
