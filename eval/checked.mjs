// Replays published SWE-bench outcomes through the order in which the built wrapper really tries models.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./router.mjs";

const CHEAP = "gpt-5-mini";
const STRONGEST = "claude-opus-4-5";
const MISS_RATES = [0, 0.3, 0.5];

export function measureChecked(file, router) {
  const tasks = new Map();
  for (const line of readFileSync(file, "utf8").trim().split(/\r?\n/).slice(1)) {
    const [task, model, solved, usd] = line.split("\t");
    tasks.set(task, { ...tasks.get(task), [model]: { solved: solved === "1", usd: Number(usd) } });
  }
  const outcomes = [...tasks.values()];
  const [cheap, strongest] = [CHEAP, STRONGEST].map((model) => replay(outcomes, [model], 0));
  // A random share of tasks on the strongest model, with no check, at the same cost.
  const mixAt = (usd) =>
    cheap.solved +
    (strongest.solved - cheap.solved) * Math.min(1, (usd - cheap.usd) / (strongest.usd - cheap.usd));
  const policies = ["balanced", "best"].flatMap((profile) => {
    const models = modelsTried(profile);
    const order = olderModels(models, router);
    return MISS_RATES.map((missed) => {
      const result = replay(outcomes, order, missed);
      return { profile, models, order, missed, ...result, mix_solved: mixAt(result.usd) };
    });
  });
  return { tasks: outcomes.length, policies, cheap, strongest };
}

/** The expected result, where a check lets a share `missed` of failures through and never fails good work. */
export function replay(outcomes, order, missed) {
  const total = { solved: 0, usd: 0 };
  for (const task of outcomes) {
    let reached = 1;
    for (const model of order) {
      total.usd += reached * task[model].usd;
      if (task[model].solved) total.solved += reached;
      reached *= task[model].solved ? 0 : 1 - missed;
    }
  }
  return { solved: total.solved / outcomes.length, usd: total.usd / outcomes.length };
}

/** Each of our models gets the older one of its role. */
function olderModels(models, { everyday, describe }) {
  const frontier = [STRONGEST, "gemini-3-pro-preview"];
  return models.map((model) => {
    const { tier, usd } = describe(model);
    if (tier === 2) return frontier.length > 1 ? frontier.shift() : frontier[0];
    if (tier === 0) return "gpt-5-nano";
    if (model === everyday.model) return CHEAP;
    return usd < 1 ? "deepseek-v3.2-reasoner" : "sonnet-4-5";
  });
}

/** Runs a prompt whose check always fails, with an agent that only notes its model. The order does not depend on the prompt. */
function modelsTried(profile) {
  const folder = mkdtempSync(join(tmpdir(), "cursor-auto-eval-"));
  const agent = join(folder, "agent.cjs");
  const script = `require("fs").appendFileSync("tried", process.argv[process.argv.indexOf("--model") + 1] + "\\n");
    console.log('{"type":"result"}');`;
  writeFileSync(agent, `#!/usr/bin/env node\n${script}`, { mode: 0o755 });
  const args = ["--profile", profile, "--verify", "exit 1", "-p", "fix the failing test"];
  try {
    spawnSync(process.execPath, [join(ROOT, "dist/cursor-auto-router.cjs"), ...args], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, ROUTER_CLASSIFIER: "builtin", CURSOR_AGENT_BIN: agent },
    });
    return readFileSync(join(folder, "tried"), "utf8").trim().split("\n");
  } finally {
    rmSync(folder, { recursive: true });
  }
}
