import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadContext } from "../../src/app/context.ts";
import { ModelSwitch } from "../../src/proxy/model-switch.ts";
import { Peer } from "../../src/proxy/peer.ts";
import { RoutingProxy } from "../../src/proxy/proxy.ts";
import { sandbox } from "../support/sandbox.ts";

const METHODS = ["session/update", "session/request_permission", "session/set_mode", "cursor/task", "_x/y"];
const KINDS = ["agent_message_chunk", "tool_call", "config_option_update", "news"];
const message = fc.record(
  {
    id: fc.oneof(fc.integer({ min: 2, max: 5 }), fc.string()),
    method: fc.constantFrom(...METHODS),
    params: fc.record(
      {
        sessionId: fc.constantFrom("s", "other"),
        update: fc.record({
          sessionUpdate: fc.constantFrom(...KINDS),
          content: fc.jsonValue(),
          configOptions: fc.jsonValue(),
        }),
        _meta: fc.jsonValue(),
      },
      { requiredKeys: [] },
    ),
    result: fc.jsonValue(),
  },
  { requiredKeys: [] },
);
const line = fc.oneof(
  { weight: 6, arbitrary: message.map((fields) => `${JSON.stringify(fields)}\n`) },
  message.map((fields) => ` ${JSON.stringify(fields, null, 1).replaceAll("\n", "")} \r\n`),
  fc.constantFrom('{"id":90071992547409931,"result":1.0}\n', "\n", "[]\n", "warning: no JSON\n"),
  fc.uint8Array().map((bytes) => Buffer.from([...bytes, 10])),
);
const traffic = fc
  .array(line, { maxLength: 30 })
  .map((lines) => Buffer.concat(lines.map((each) => Buffer.from(each))));
const encode = (fields) => `${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`;

test("traffic that is not ours comes out as it went in, during a turn too", async () => {
  const box = await sandbox({ ROUTER_CLASSIFIER: "builtin" });
  const app = await loadContext({ cwd: box.cwd, env: box.env, flags: {} }, expect.fail);
  const property = fc.asyncProperty(
    traffic,
    traffic,
    fc.integer({ min: 1, max: 300 }),
    async (up, down, size) => {
      const [fromClient, toClient, fromAgent, toAgent] = [0, 1, 2, 3].map(() => new PassThrough());
      const [client, agent] = [new Peer(fromClient, toClient), new Peer(fromAgent, toAgent)];
      const board = {
        client,
        agent,
        models: new ModelSwitch(agent),
        open: async () => app,
        warn: expect.fail,
      };
      const proxy = new RoutingProxy(board, { cwd: box.cwd });
      const following = [proxy.followClient(), proxy.followAgent()];
      const next = (stream) =>
        new Promise((done) => stream.once("data", (data) => done(JSON.parse(data), stream.pause())).resume());

      fromClient.write(encode({ id: 0, method: "session/new", params: { cwd: box.cwd } }));
      await next(toAgent);
      const configOptions = [
        { id: "model", type: "select", currentValue: "", options: [{ value: "composer-2.5[]" }] },
      ];
      fromAgent.write(encode({ id: 0, result: { sessionId: "s", configOptions } }));
      await next(toClient);
      const prompt = encode({
        id: 1,
        method: "session/prompt",
        params: { sessionId: "s", prompt: [{ type: "text", text: "hi" }] },
      });
      fromClient.write(prompt);
      const feed = (stream, bytes) => {
        for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
        stream.end();
      };
      feed(fromClient, up);
      fromAgent.write(encode({ id: (await next(toAgent)).id, result: { configOptions } }));
      const received = [buffer(toAgent), buffer(toClient)];
      await following[0];
      const reply = Buffer.from(encode({ id: 1, result: { stopReason: "end_turn" } }));
      feed(fromAgent, Buffer.concat([down, reply]));
      await following[1];
      await proxy.settle();
      for (const stream of [toAgent, toClient]) stream.end();

      const [byAgent, byClient] = (await Promise.all(received)).map((bytes) => bytes.toString("latin1"));
      expect(byAgent).toBe(prompt + up.toString("latin1"));
      const note = /^.*"Router: composer-2\.5 .*\n/m;
      expect(Buffer.from(byClient, "latin1").toString()).toMatch(note);
      expect(byClient.replace(note, "")).toBe(Buffer.concat([down, reply]).toString("latin1"));
    },
  );
  await fc.assert(property, { seed: 14, numRuns: 200 });
});
