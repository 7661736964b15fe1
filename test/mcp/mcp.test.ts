import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { answer, mockOllama } from "../support/mock-ollama.ts";
import { resultOf, runPlan, startPlan, task } from "../support/plans.ts";
import { commandPath, sandbox } from "../support/sandbox.ts";

async function connect(extraEnv = {}) {
  const box = await sandbox({ ROUTER_CLASSIFIER: "builtin", ...extraEnv });
  const client = new Client({ name: "test", version: "1" });
  const args = [commandPath("cursor-auto"), "mcp"];
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args,
      cwd: box.cwd,
      env: box.env,
      stderr: "ignore",
    }),
  );
  onTestFinished(() => client.close());
  // With the tools listed, the client checks each result against its schema.
  const { tools } = await client.listTools();
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  const printed = async (command) => JSON.parse((await command).stdout);
  return { box, tools, call, printed };
}

test("route gives the command's JSON, with the settings as they are now", async () => {
  const { box, tools, call, printed } = await connect();
  expect(tools.map(({ name }) => name)).toEqual(["route", "plan", "run_status"]);
  const prompt = "add a --quiet flag";
  const { structuredContent, content } = await call("route", { prompt });
  expect(structuredContent).toEqual(await printed(box.auto(["route", "--json"], { input: prompt })));
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);

  box.write(box.own("settings.yaml"), `deny: ${structuredContent.model}\n`);
  expect((await call("route", { prompt })).structuredContent.model).not.toBe(structuredContent.model);
  box.write(box.own("models.yaml"), "buckets: [");
  expect(await call("route", { prompt })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("models.yaml") }],
  });
});

test("plan gives the command's JSON, and starts no agent whatever the settings say", async () => {
  const ollama = await mockOllama(() => answer({ summary: "Two", tasks: [task("a"), task("b", ["a"])] }));
  const { box, call, printed } = await connect({ ROUTER_PLANNER_URL: ollama.url, ROUTER_PLANNER: "agent" });
  const { structuredContent } = await call("plan", { prompt: "do both" });
  expect([structuredContent.waves, box.agent.calls]).toEqual([[["a"], ["b"]], []]);
  expect(structuredContent).toEqual(
    await printed(box.plan(["--json", "--planner", "ollama", "-p", "do both"])),
  );
});

test("with no Ollama, the plan is one task and a warning", async () => {
  const { call } = await connect();
  expect((await call("plan", { prompt: "do it" })).structuredContent).toMatchObject({
    tasks: [{ description: "do it" }],
    warnings: [expect.stringContaining("planning failed")],
  });
});

test("run_status reports the last run as it goes, or a named one", async () => {
  const { box, call, printed } = await connect();
  const { run_id } = await runPlan(box, [task("a")]);
  box.agent.hold();
  const second = startPlan(box, [task("b")]);
  const agent = await box.agent.next("b");
  expect((await call("run_status")).structuredContent).toMatchObject({
    status: "running",
    tasks: [{ id: "b" }],
  });
  await Promise.all([agent.finish(), resultOf(second)]);
  expect((await call("run_status", { run_id })).structuredContent).toEqual(
    await printed(box.auto(["runs", "show", run_id, "--json"])),
  );
});

test("bad input is a tool error, and the server goes on", async () => {
  const { call } = await connect();
  const bad = [
    ["route", {}],
    ["route", { prompt: 3 }],
    ["plan", { prompt: " \n" }],
    ["run_status", {}],
    ["run_status", { run_id: "../.." }],
    ["run_status", { id: "misspelt" }],
  ];
  for (const [name, input] of bad) expect((await call(name, input)).isError).toBe(true);
  expect((await call("route", { prompt: "hi" })).isError).toBeFalsy();
});

test("stdout holds only the protocol, and the server ends with its stdin", async () => {
  const box = await sandbox({ ROUTER_EXPLAIN: "1" });
  box.write(box.own("health.json"), "{");
  const server = box.auto(["mcp"], { stdin: "pipe" });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const answered = new Promise((done) =>
    server.stdout.on("data", (text) => `${text}`.includes('"id":2') && done()),
  );
  const clientInfo = { name: "test", version: "1" };
  send({
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  });
  send({ method: "notifications/initialized" });
  server.stdin.write("not JSON\n");
  send({ id: 2, method: "tools/call", params: { name: "route", arguments: { prompt: "fix the build" } } });
  await answered;
  server.stdin.end();
  const { stdout, stderr, exitCode } = await server;
  expect(stdout.split("\n").map((line) => JSON.parse(line).jsonrpc)).toEqual(["2.0", "2.0"]);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("health.json")]);
});
