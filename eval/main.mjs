// Measures routing end to end, from the tier and cost of the models that are picked: npm run eval -- --help
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { measureChecked } from "./checked.mjs";
import { measureChats, measurePrompts } from "./measure.mjs";
import { reportText } from "./report.mjs";
import { openRouter, ROOT } from "./router.mjs";

const SHARED = resolve(ROOT, "../shared/data");

const program = new Command("npm run eval --")
  .argument("[file]", 'JSON Lines with "prompt" and "tier" (0, 1 or 2); for chats, "chat" and "stance" too')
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
const file = named ? resolve(process.env.INIT_CWD ?? "", first) : join(SHARED, "prompts-real.jsonl");
const router = openRouter(named ? rest : program.args, (message) => program.error(message));

const rows = readRows(file);
const figures = { file };
const areChats = rows.every((row) => "chat" in row && "stance" in row);
if (!areChats) Object.assign(figures, measurePrompts(rows, router));
const chats = areChats ? rows : named ? [] : heldOutChats();
if (chats.length > 0) figures.chats = measureChats(chats, router);
if (!named) figures.checked = measureChecked(join(SHARED, "outcomes.tsv"), router);
console.log(program.opts().json ? JSON.stringify(figures, null, 2) : reportText(figures));

/** The other repositories were trained on. */
function heldOutChats() {
  const heldOut = readFileSync(join(ROOT, "training/held-out.txt"), "utf8").split(/\s+/);
  return readRows(join(SHARED, "turns-real.jsonl")).filter(({ repo }) => heldOut.includes(repo));
}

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
