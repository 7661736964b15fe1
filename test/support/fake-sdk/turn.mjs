import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text as readAll } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { cliIdOf } from "./models.mjs";

const FAKE_AGENT = fileURLToPath(new URL("../fake-agent.mjs", import.meta.url));

/** Has the fake agent take the test's steps, and retells them as the SDK's messages. */
export function startTurn({ cwd, env, text, model, flags }, onMessage) {
  const args = [FAKE_AGENT, "--model", cliIdOf(model), ...flags, "--output-format", "stream-json", "--print"];
  const agent = spawn(process.execPath, args, { cwd, env });
  agent.stdin.on("error", () => {}).end(text);
  let cancelled = false;

  async function finish() {
    const [stderr, closed] = [readAll(agent.stderr), once(agent, "close")];
    let [said, usage] = [];
    for await (const line of createInterface({ input: agent.stdout })) {
      const event = JSON.parse(line);
      if (event.type === "assistant") said = event.message.content[0].text;
      if (event.type === "result") usage = event.usage;
      for (const message of messagesOf(event)) onMessage(message);
    }
    const [code] = await closed;
    if (code === 0) {
      const totalTokens = Object.values(usage).reduce((sum, tokens) => sum + tokens);
      return { status: "finished", result: said, usage: { ...usage, totalTokens } };
    }
    if (cancelled) return { status: "cancelled" };
    return { status: "error", error: { message: (await stderr).trim() || "Internal error" } };
  }

  return {
    result: finish(),
    cancel() {
      cancelled = true;
      agent.kill();
    },
  };
}

function messagesOf({ type, subtype, message, call_id, tool_call }) {
  if (type === "assistant") {
    // Text comes in pieces that end anywhere.
    return (message.content[0].text.match(/.{1,5}/gs) ?? []).map((text) => ({
      type,
      message: { role: "assistant", content: [{ type: "text", text }] },
    }));
  }
  if (type !== "tool_call") return [{ type: "status", status: "RUNNING" }];
  const [[key, { args, result }]] = Object.entries(tool_call);
  const call = { type, call_id, name: key.replace("ToolCall", ""), args };
  if (subtype === "started") return Array(2).fill({ ...call, status: "running" });
  const ending = result.rejected
    ? { status: "error", error: "rejected" }
    : { status: "success", value: result };
  return [{ ...call, status: "completed", result: ending }];
}
