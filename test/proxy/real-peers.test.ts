import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { HAS_NAMESPACES, isolate } from "../support/namespace.ts";
import { repository } from "../support/plans.ts";
import { commandPath, ROOT, sandbox } from "../support/sandbox.ts";

const NODE = join(ROOT, ".ci/tools/node/bin");
const ACPX = join(ROOT, ".ci/tools/acp/node_modules/.bin/acpx");
const OPENCODE = join(ROOT, `.ci/tools/acp/node_modules/opencode-linux-${process.arch}/bin/opencode`);
const READY = HAS_NAMESPACES && [NODE, ACPX, OPENCODE].every(existsSync);
if (!READY)
  console.warn("Skipped: the real acpx and opencode, which .ci/run installs. They need network namespaces.");
const MODELS = ["composer-2.5", "claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5"];

/** Each model answers a prompt by writing its own name to the next file. */
async function modelServer(folder) {
  const requests = [];
  let files = 0;
  const server = createServer(async (request, response) => {
    const { model, messages, tools } = await json(request);
    requests.push(JSON.stringify(messages));
    const writes = tools?.length > 0 && messages.at(-1).role === "user";
    const input = writes && { filePath: join(folder, `turn-${++files}.txt`), content: model };
    const call = {
      index: 0,
      id: `call_${files}`,
      type: "function",
      function: { name: "write", arguments: JSON.stringify(input) },
    };
    const event = (choice) =>
      `data: ${JSON.stringify({ id: "1", model, choices: [{ index: 0, ...choice }] })}\n\n`;
    response.setHeader("content-type", "text/event-stream");
    response.write(
      event({ delta: { role: "assistant", ...(writes ? { tool_calls: [call] } : { content: "Done." }) } }),
    );
    response.end(`${event({ delta: {}, finish_reason: writes ? "tool_calls" : "stop" })}data: [DONE]\n\n`);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { port: server.address().port, requests };
}

test.runIf(READY || process.env.REQUIRE_TOOLS)(
  "one acpx session moves up with complaints and back down, on opencode",
  { timeout: 600_000 },
  async () => {
    const box = await sandbox();
    repository(box);
    const { port, requests } = await modelServer(box.cwd);
    const provider = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `http://127.0.0.1:${port}/v1`, apiKey: "made-up" },
      models: Object.fromEntries(MODELS.map((name) => [name, {}])),
    };
    const switches = "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS".split(
      " ",
    );
    box.write(
      "../bin/cursor-agent",
      `#!/bin/sh\nexec node '${commandPath("cursor-auto-router")}' "$@"\n`,
      0o755,
    );
    Object.assign(box.env, Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])), {
      PATH: `${box.root}/bin:${NODE}:${box.env.PATH}`,
      CURSOR_AGENT_BIN: join(ROOT, "test/support/opencode-shim.mjs"),
      OPENCODE_BIN: OPENCODE,
      OPENCODE_PURE: "1",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        autoupdate: false,
        share: "disabled",
        snapshot: false,
        enabled_providers: ["mock"],
        model: "mock/composer-2.5",
        small_model: "mock/composer-2.5",
        permission: { edit: "ask", bash: "ask" },
        provider: { mock: provider },
      }),
    });
    await isolate(box, [port]);
    const acpx = async (...args) => {
      const { exitCode, all } = await box.exec(
        ACPX,
        ["--approve-all", "--timeout", "240", "--ttl", "20", "cursor", ...args],
        { all: true },
      );
      expect(exitCode, all).toBe(0);
      return all;
    };

    await acpx("sessions", "new");
    const shown = [];
    try {
      for (const prompt of [
        "add a --quiet flag to the CLI",
        "still broken",
        "no, that's wrong again",
        "fix the typo in README.md",
      ])
        shown.push(await acpx(prompt));
    } finally {
      await acpx("sessions", "close");
    }
    expect([1, 2, 3, 4].map((turn) => box.read(`turn-${turn}.txt`))).toEqual([
      MODELS[1],
      MODELS[2],
      MODELS[3],
      MODELS[1],
    ]);
    const direct = ["--approve-all", "--agent", "cursor-agent acp", "exec", "add a --quiet flag to the CLI"];
    expect([(await box.exec(ACPX, direct)).exitCode, box.read("turn-5.txt")]).toEqual([0, MODELS[1]]);
    expect(shown[2]).toMatch(/Router: claude-opus-5-5-high .*2 complaints/);
    expect(requests.some((request) => /still broken.*wrong again/.test(request))).toBe(true);
    expect(requests.join()).not.toContain("Router:");
  },
);
