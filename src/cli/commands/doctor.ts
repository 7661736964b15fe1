import { join } from "node:path";
import { type Config, loadConfig } from "../../config/config.ts";
import { findGitRoot, type Invocation } from "../../config/locations.ts";
import { checkAgent } from "../../doctor/agent.ts";
import { explainError, type Finding, failed } from "../../doctor/finding.ts";
import { checkGit } from "../../doctor/git.ts";
import { checkHooks } from "../../doctor/hooks.ts";
import { checkOllama } from "../../doctor/ollama.ts";
import { checkBlocks, checkCatalogue, checkCopies, checkPlan, checkSettings } from "../../doctor/settings.ts";
import { HOOKS_FILE, installGates } from "../../gate/install.ts";
import { noteGates, readAdditions } from "../../setup/additions.ts";
import { collecting } from "../../system/problem.ts";
import { oneLine } from "../../system/terminal-text.ts";
import { statIfPresent } from "../../system/text-file.ts";
import { EXIT } from "../command-line.ts";
import { coloursFor, printJson } from "../output.ts";
import { invocation, say } from "../session.ts";
import { inspectSettings } from "./validate.ts";

export async function doctor(
  options: { json?: boolean; fix?: boolean },
  flags: Invocation["flags"],
): Promise<void> {
  const config = await loadConfig(invocation(flags));
  const { cwd, env } = config.invocation;
  const root = findGitRoot(cwd) ?? cwd;
  const { fixed, failure } = options.fix ? fix(config, root) : { fixed: [] };
  const checks = (
    await Promise.all([
      checkAgent(config),
      checkOllama(config.options),
      checkCatalogue(config),
      checkSettings(config, inspectSettings(config).problems),
      checkCopies(config),
      checkPlan(
        config,
        collecting([], () => readAdditions(config.paths).plan),
      ),
      checkBlocks(config),
      checkGit(config),
      failure ?? checkHooks(root, env),
    ])
  ).flat();
  const ok = checks.every(({ status }) => status !== "failed");
  if (!ok) process.exitCode = EXIT.failed;
  if (options.json) return printJson({ ok, checks, fixed });
  for (const file of fixed) say("cursor-auto", `wrote ${file}`);
  process.stdout.write(checks.map(findingText).join(""));
}

function fix({ paths }: Config, root: string): { fixed: string[]; failure?: Finding } {
  try {
    const hadHooks = Boolean(statIfPresent(join(root, HOOKS_FILE)));
    const fixed = installGates(root);
    if (fixed.length > 0) noteGates(paths, root, !hadHooks);
    return { fixed };
  } catch (error) {
    const [detail, remedy] = explainError(error, "check that .cursor/ can be written");
    return { fixed: [], failure: failed("hooks", `cannot add the hook: ${detail}`, remedy) };
  }
}

export function findingText({ name, status, detail, remedy }: Finding): string {
  const { green, yellow, red } = coloursFor(process.stdout);
  const paint = { ok: green, note: yellow, failed: red }[status];
  const line = `${paint(status.padEnd(8))}${name.padEnd(12)}${oneLine(detail)}\n`;
  return remedy ? `${line}${" ".repeat(20)}→ ${oneLine(remedy)}\n` : line;
}
