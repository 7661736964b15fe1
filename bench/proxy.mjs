import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { dist, median, ms, report, rig } from "./rig.mjs";
import { unseenPrompt } from "./wrapper.mjs";

/** It takes no time over a turn, and sends as many updates as the prompt's `_meta` asks for. */
const AGENT = `
const line = (fields) => JSON.stringify({ jsonrpc: "2.0", ...fields }) + "\\n";
const values = ["claude-haiku-5-5[effort=high]", "claude-sonnet-5-5[effort=xhigh]"];
const configOptions = [{ id: "model", type: "select", currentValue: values[0], options: values.map((value) => ({ value })) }];
require("node:readline").createInterface({ input: process.stdin }).on("line", (text) => {
  const { id, method, params } = JSON.parse(text);
  for (let n = 0; n < params._meta?.updates; n++) {
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "word " + n } };
    process.stdout.write(line({ method: "session/update", params: { sessionId: "s", update } }));
  }
  const result = method === "session/prompt" ? { stopReason: "end_turn" } : { sessionId: "s", configOptions };
  process.stdout.write(line({ id, result }));
});`;

const PIPE = `const agent = require("node:child_process").spawn(process.env.CURSOR_AGENT_BIN);
process.stdin.pipe(agent.stdin);
agent.stdout.pipe(process.stdout);`;

export default async function proxy() {
  const { env, folder, write } = await rig();
  env.CURSOR_AGENT_BIN = write("agent.cjs", `#!${process.execPath}\n${AGENT}`);
  const peers = await Promise.all(
    [dist("cursor-auto-router.cjs"), write("pipe.cjs", PIPE)].map((script) => connect(script, env, folder)),
  );
  const alternate = async (rounds, updates) => {
    const samples = peers.map(() => []);
    for (let round = 0; round < rounds; round++)
      for (const [index, peer] of peers.entries()) samples[index].push(await peer.turn(round, updates));
    return samples.map(median);
  };

  const [ours, piped] = await alternate(1000, 1);
  report(
    "turn through the proxy / (through a pipe + 10 ms)",
    ours / (piped + 10),
    1,
    `${ours.toFixed(1)} ms / ${piped.toFixed(1)} ms`,
  );
  if (process.platform === "linux") {
    const before = peers[0].megabytes();
    await alternate(1000, 1);
    const after = peers[0].megabytes();
    report(
      "proxy's memory after 2,000 turns / after 1,000",
      after / before,
      1.1,
      `${after} MB / ${before} MB`,
    );
  }
  const [flood, pipedFlood] = await alternate(7, 100_000);
  report("100,000 updates through the proxy / through a pipe", flood / pipedFlood, 2, ms(flood, pipedFlood));
  await Promise.all(peers.map(({ leave }) => leave()));
}

/** A client that reads each message, as any real one must. */
async function connect(script, env, cwd) {
  const child = spawn(process.execPath, [script, "acp"], { env, cwd, stdio: ["pipe", "pipe", "inherit"] });
  let onReply;
  createInterface({ input: child.stdout }).on("line", (line) => JSON.parse(line).method || onReply());
  const request = (method, params) =>
    new Promise((done) => {
      onReply = done;
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    });
  await request("session/new", { cwd });
  return {
    async turn(round, updates) {
      const start = performance.now();
      await request("session/prompt", {
        sessionId: "s",
        prompt: [{ type: "text", text: unseenPrompt(round) }],
        _meta: { updates },
      });
      return performance.now() - start;
    },
    megabytes: () =>
      Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] / 1024),
    leave: () => child.stdin.end() && once(child, "exit"),
  };
}
