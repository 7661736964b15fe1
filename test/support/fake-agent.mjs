#!/usr/bin/env node
// A stand-in for cursor-agent, written from its documentation and from public captures.
// It takes its steps from the test at FAKE_AGENT_PORT, else from FAKE_AGENT_STEPS, else just answers.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { isatty } from "node:tty";
import { Command, Option } from "commander";
import { AGENT_ERRORS } from "./agent-errors.mjs";
import { serveAcp } from "./fake-acp.mjs";
import { startTurn } from "./fake-turn.mjs";

const { env } = process;
const SWITCHES = `-p,--print --stream-partial-output --list-models --plan --continue -f,--force --yolo --auto-review
  --approve-mcps --trust --skip-worktree-setup -k --disable-auto-update --disable-project-configs --debug`;
const VALUED = `--model --workspace --add-dir --plugin-dir --worktree-base --api-key -H,--header -e,--endpoint
  --auth-token --image --allowed-tools`;

const program = new Command("agent")
  .description("Start the Cursor Agent")
  .version("2026.11.05-86047df", "-v, --version");
for (const flags of SWITCHES.split(/\s+/)) program.option(flags);
for (const flags of VALUED.split(/\s+/)) program.option(`${flags} <value>`);
program
  .addOption(new Option("--output-format <format>").choices(["text", "json", "stream-json"]).default("text"))
  .addOption(new Option("--mode <mode>").choices(["plan", "ask"]))
  .addOption(new Option("--sandbox <mode>").choices(["enabled", "disabled"]))
  .option("--resume [chatId]")
  .option("-w, --worktree [name]")
  .argument("[prompt...]")
  .action(work);
program.command("agent [prompt...]").action((words) => work(words, program.opts()));
program.command("models").action(listModels);
program
  .command("acp")
  .action(() => serveAcp(program.opts(), { ids: models().map(([id]) => id), saveAsDefault, takeSteps }));
program.command("create-chat").action(() => console.log(crypto.randomUUID()));
program
  .command("status")
  .alias("whoami")
  .option("--format <format>")
  .action(({ format }) => {
    const isAuthenticated = !env.FAKE_AGENT_LOGGED_OUT;
    const text = isAuthenticated ? "✓ Logged in" : "Not logged in";
    console.log(format === "json" ? JSON.stringify({ isAuthenticated }) : text);
  });
void program.parseAsync();

function refuse(message) {
  console.error(message);
  process.exit(1);
}

function models() {
  const file = env.FAKE_AGENT_CATALOGUE ?? join(import.meta.dirname, "../../cursor-models.tsv");
  return readFileSync(file, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("\t"));
}

function listModels() {
  if (env.FAKE_AGENT_LOGGED_OUT) refuse("Error: Authentication required. Run 'agent login'.");
  const rows = models().map(([id, name]) => `${id} - ${name}${id === "auto" ? " (current, default)" : ""}`);
  const listing = `Available models\n\n${rows.join("\n")}\n\nTip: use --model <id> (or /model <id> in interactive mode) to switch.`;
  console.log(rows.length > 0 ? listing : "No models available for this account.");
}

/** Even a run that fails makes its model the user's default. */
function saveAsDefault(modelId, parameters = []) {
  const folder =
    env.CURSOR_CONFIG_DIR ??
    (env.XDG_CONFIG_HOME ? join(env.XDG_CONFIG_HOME, "cursor") : join(homedir(), ".cursor"));
  const file = join(folder, "cli-config.json");
  const config = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { version: 1 };
  const modelSelectionHistory = [
    modelId,
    ...(config.modelSelectionHistory ?? []).filter((id) => id !== modelId),
  ];
  const chosen = { model: { modelId }, selectedModel: { modelId, parameters }, modelSelectionHistory };
  if (env.FAKE_AGENT_MAX_MODE) Object.assign(chosen, { maxMode: true, maxModeAutoEnabled: true });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    `${file}.${process.pid}`,
    JSON.stringify({ ...config, ...chosen, hasChangedDefaultModel: true }, null, 2),
  );
  renameSync(`${file}.${process.pid}`, file);
}

async function work(words, options) {
  if (options.listModels) return listModels();
  const headless = options.print || !isatty(0) || !isatty(1);
  const stdin = words.join("") || isatty(0) ? undefined : await buffer(process.stdin);
  const prompt = stdin ? stdin.toString() : words.join(" ");
  if (env.FAKE_AGENT_LOGGED_OUT) refuse(AGENT_ERRORS.login);
  if (options.model) saveAsDefault(options.model);
  if (env.FAKE_AGENT_UNTRUSTED && !(options.trust || options.force || options.yolo))
    refuse(AGENT_ERRORS.trust);
  const listed = models().find(([id]) => id === (options.model ?? "auto").replace(/\[.*/, ""));
  if (!listed)
    refuse(
      `Cannot use this model: ${options.model}. Available models: ${models()
        .map(([id]) => id)
        .join(", ")}`,
    );
  if (!prompt && headless) refuse("Error: No prompt provided for print mode");

  const call = { options, model: options.model, prompt, stdin: stdin?.toString("base64") };
  await takeSteps(startTurn(options, prompt, listed[1]), call);
}

async function takeSteps(perform, call) {
  if (!env.FAKE_AGENT_PORT) {
    for (const step of [...JSON.parse(env.FAKE_AGENT_STEPS ?? "[]"), { finish: "done" }]) await perform(step);
    return;
  }
  const test = connect(Number(env.FAKE_AGENT_PORT), "127.0.0.1").setNoDelay();
  test.on("close", () => process.exit(70)).on("error", () => {});
  await once(test, "connect");
  const hello = { ...call, args: process.argv.slice(2), cwd: process.cwd(), pid: process.pid, env };
  test.write(`${JSON.stringify(hello)}\n`);
  for await (const line of createInterface({ input: test })) {
    test.write(`${JSON.stringify({ value: await perform(JSON.parse(line)) })}\n`);
  }
}
