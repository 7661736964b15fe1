import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { parseObject } from "../../src/system/json.ts";

/** A bare ACP client in front of `cursor-auto-router acp`. */
export function acpClient(box, args = ["acp"], options = {}) {
  const child = box.wrapper(args, { stdin: "pipe", ...options });
  const heard = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  let ids = 0;
  let closed = false;
  createInterface({ input: child.stdout })
    .on("line", (line) => {
      // A proxy that is killed may leave its last line unfinished.
      heard.push(parseObject(line) ?? { line });
      arrivals.emit("message");
    })
    .on("close", () => {
      closed = true;
      arrivals.emit("message");
    });
  const send = (fields) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`);
  const until = async (matches, from = 0) => {
    while (!heard.slice(from).some(matches)) {
      if (closed) throw new Error(`the proxy ended: ${(await child).stderr}`);
      await once(arrivals, "message");
    }
    return heard.slice(from).find(matches);
  };
  const request = (method, params, id = ids++) => {
    const from = heard.length;
    send({ id, method, params });
    return until((message) => message.id === id && !message.method, from);
  };
  const textOf = (kind) =>
    heard.flatMap(({ params }) => (params?.update?.sessionUpdate === kind ? params.update.content.text : []));
  return {
    child,
    heard,
    send,
    until,
    request,
    notes: () => textOf("agent_thought_chunk"),
    answers: () => textOf("agent_message_chunk").join(""),
    initialize: (parameterizedModelPicker = true) =>
      request("initialize", {
        protocolVersion: 1,
        clientCapabilities: { _meta: { parameterizedModelPicker } },
      }),
    open: async (sessionId) =>
      (await request(sessionId ? "session/load" : "session/new", { sessionId, cwd: box.cwd, mcpServers: [] }))
        .result,
    say: (sessionId, text, ...more) =>
      request("session/prompt", { sessionId, prompt: [{ type: "text", text }, ...more] }),
    set: (sessionId, configId, value) => request("session/set_config_option", { sessionId, configId, value }),
    leave() {
      child.stdin.end();
      return child;
    },
  };
}
