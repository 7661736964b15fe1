import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { AGENT_ERRORS } from "./agent-errors.mjs";

const USAGE = { inputTokens: 10_000, outputTokens: 1000, cacheReadTokens: 20_000, cacheWriteTokens: 0 };

const write = (stream, text) => new Promise((done) => stream.write(text, done));

/** One turn of the fake agent. The function that it returns performs a step, named by the step's first key. */
export function startTurn(options, prompt, displayName) {
  const session_id = typeof options.resume === "string" ? options.resume : crypto.randomUUID();
  const message = (role, text) => ({ type: role, message: { role, content: [{ type: "text", text }] } });
  const said = [];
  let started = false;
  let calls = 0;

  const line = (event) => `${JSON.stringify({ ...event, session_id })}\n`;
  async function emit(...events) {
    const opening = [
      { type: "system", subtype: "init", apiKeySource: "login", cwd: process.cwd(), model: displayName },
      message("user", prompt),
    ];
    const all = started ? events : [...opening, ...events];
    started = true;
    if (options.outputFormat === "stream-json") await write(process.stdout, all.map(line).join(""));
  }

  async function tool(kind, args, act) {
    // Real call ids may hold a newline.
    const call_id = `call-${++calls}\nfc_${calls}`;
    await emit({ type: "tool_call", subtype: "started", call_id, tool_call: { [kind]: { args } } });
    const result = act();
    const completion = result.rejected ? { result } : { args, result };
    await emit({ type: "tool_call", subtype: "completed", call_id, tool_call: { [kind]: completion } });
    return result;
  }

  const changeFile = (kind, path, change) =>
    tool(kind, { path: resolve(path) }, () => {
      if (options.mode === "ask") return { rejected: { path, reason: "" } };
      change();
      return { success: { path: resolve(path) } };
    });

  const steps = {
    start: () => emit(),
    async say({ say }) {
      said.push(say);
      if (options.streamPartialOutput) await emit({ ...message("assistant", say), timestamp_ms: Date.now() });
      await emit(message("assistant", say));
    },
    write: ({ write: path, content = "" }) =>
      changeFile("editToolCall", path, () => {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content);
      }),
    remove: ({ remove: path }) => changeFile("deleteToolCall", path, () => rmSync(path)),
    shell: ({ shell: command, allowlisted }) =>
      tool("shellToolCall", { command }, () => {
        if (!options.force && !options.yolo && !allowlisted) return { rejected: { command, reason: "" } };
        const env = { ...process.env, CURSOR_AGENT: "1" };
        const { status, stdout, stderr } = spawnSync(command, { shell: true, encoding: "utf8", env });
        return { [status === 0 ? "success" : "failure"]: { exitCode: status, stdout, stderr } };
      }),
    event: ({ event }) => emit(event),
    stdout: ({ stdout }) => write(process.stdout, stdout),
    stderr: ({ stderr }) => write(process.stderr, stderr),
    async flood({ flood: megabytes }) {
      for (let i = 0; i < megabytes * 16; i++)
        await emit(message("assistant", `${"x".repeat(1023)}\n`.repeat(64)));
    },
    readStdin: () => readAll(process.stdin),
    sleep: ({ sleep: ms }) => sleep(ms),
    ignore: ({ ignore: signal }) => void process.on(signal, () => {}),
    /** Like `worker-server`: it holds stdout open, and ends by itself only after some minutes. */
    orphan: ({ ownGroup }) =>
      spawn(process.execPath, ["-e", "setTimeout(() => {}, 200_000)"], {
        stdio: "inherit",
        detached: ownGroup,
      }).pid,
    async result({ result: answer, usage = USAGE, isError = false }) {
      await steps.say({ say: answer });
      const result = {
        type: "result",
        subtype: "success",
        is_error: isError,
        duration_ms: 1,
        result: said.join(""),
        usage,
      };
      await emit(result);
      if (options.outputFormat === "json") await write(process.stdout, line(result));
      if (options.outputFormat === "text") await write(process.stdout, `${answer}\n`);
    },
    async finish({ finish: answer, usage }) {
      await steps.result({ result: answer, usage });
      process.exit(0);
    },
    async fail({ fail: kind }) {
      // The server's refusals come after the opening events.
      if (/Error: (?!Authentication|ENOENT)/.test(AGENT_ERRORS[kind])) await emit();
      await write(process.stderr, `${AGENT_ERRORS[kind]}\n`);
      process.exit(1);
    },
    exit: ({ exit: code }) => process.exit(code),
  };
  return (step) => steps[Object.keys(step)[0]](step);
}
