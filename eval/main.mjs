// Measures routing end to end, from the tier of the model that is picked: npm run eval -- --help
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { measure, tierOf } from "./measure.mjs";
import { reportText } from "./report.mjs";

const ROOT = resolve(import.meta.dirname, "..");

const program = new Command("npm run eval --")
  .argument(
    "[file]",
    'JSON Lines with "prompt" and "tier" (0, 1 or 2)',
    resolve(ROOT, "../shared/data/prompts-real.jsonl"),
  )
  .option("--json", "print the figures as JSON")
  .argument(
    "[flags...]",
    "flags of `cursor-auto route`, such as --classifier ollama --ollama-model NAME --no-fastpath",
  )
  .allowUnknownOption()
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const [first, ...rest] = program.args;
const named = first && !first.startsWith("-");
const file = named ? resolve(process.env.INIT_CWD ?? "", first) : program.registeredArguments[0].defaultValue;
const flags = named ? rest : program.args;

const rows = readRows(file);
const models = new Map(JSON.parse(cursorAuto(["models", "--json"])).map((model) => [model.id, model]));
const started = performance.now();
const routes = cursorAuto(
  ["route", "--batch"],
  rows.map(({ prompt }) => JSON.stringify({ prompt })).join("\n"),
)
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const msPerPrompt = (performance.now() - started) / rows.length;

const picks = routes.map(({ model, source }) => {
  const { score, usd_per_task: usd } = models.get(model) ?? {};
  if (!score || !usd)
    program.error(`${model} has no published figures, so it has no tier; add them to figures.yaml`);
  return { tier: tierOf(score), usd, source, model };
});
const laddered = [...models.values()].filter(
  ({ ladders, score, unusable }) => ladders.length > 0 && score && !unusable,
);
const figures = { file, ms_per_prompt: msPerPrompt, ...measure(rows, picks, laddered) };
console.log(program.opts().json ? JSON.stringify(figures, null, 2) : reportText(figures));

function readRows(path) {
  if (!existsSync(path)) program.error(`${path} does not exist; name a labelled file: npm run eval FILE`);
  const bytes = readFileSync(path);
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  const found = text.split("\n").flatMap((line, index) => {
    try {
      const row = line.trim() && JSON.parse(line);
      if (row === "") return [];
      if (typeof row.prompt === "string" && /^[012]$/.test(row.tier))
        return [{ ...row, tier: Number(row.tier) }];
    } catch {}
    return program.error(`${path}:${index + 1}: write each line as {"prompt": "…", "tier": 0, 1 or 2}`);
  });
  return found.length > 0 ? found : program.error(`${path} holds no prompts`);
}

/** Your own settings apply. The cache and passing blocks do not, and Ollama is asked only if you say so. */
function cursorAuto(args, input) {
  const env = {
    ROUTER_CLASSIFIER: "builtin",
    ...process.env,
    ROUTER_CACHE_TTL_SEC: "0",
    ROUTER_HEALTH_FILE: devNull,
  };
  const options = { input, env, encoding: "utf8", maxBuffer: 2 ** 30, stdio: ["pipe", "pipe", "inherit"] };
  const { status, stdout } = spawnSync(
    process.execPath,
    [join(ROOT, "dist/cursor-auto.js"), ...args, ...flags],
    options,
  );
  return status === 0 ? stdout : process.exit(status ?? 1);
}
