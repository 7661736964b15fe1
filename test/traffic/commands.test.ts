import { once } from "node:events";
import { cpSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { commandPath, POSIX, ROOT, sandbox } from "../support/sandbox.ts";

const nodeAsAgent = () => sandbox({ CURSOR_AGENT_BIN: process.execPath });
const events = (box) => box.readLines("cursor-auto.log").map(({ event }) => event);

describe("cursor-agent-logged", () => {
  test("keeps the agent's arguments, stdin, exit code and NODE_OPTIONS, from a path with spaces", async () => {
    const box = await nodeAsAgent();
    const installed = join(box.root, "my tools");
    for (const name of [
      "dist",
      "package.json",
      "models.yaml",
      "figures.yaml",
      "fastpath.yaml",
      "cursor-models.tsv",
    ])
      cpSync(join(ROOT, name), join(installed, name), { recursive: true });
    const log = box.write("cursor-auto.log", "", 0o644);
    const agent = box.write(
      "agent.cjs",
      `console.log(process.title, process.argv.slice(2).join(), require("fs").readFileSync(0, "utf8")); process.exitCode = 7`,
    );
    const result = await box.exec(
      process.execPath,
      [join(installed, "dist/cursor-agent-logged.js"), agent, "--api-key", "key", "-p", "a prompt"],
      { input: "piped", env: { NODE_OPTIONS: "--title=kept" } },
    );
    expect(result).toMatchObject({ exitCode: 7, stdout: "kept --api-key,key,-p,a prompt piped" });
    expect(result.stderr).toBe(`cursor-agent-logged: logging to ${log}`);
    expect(box.readLines(log)).toMatchObject([
      { event: "session_start", argv: ["--api-key", "<redacted>", "-p", "<redacted>"] },
      { event: "session_end", code: 7, openConns: 0 },
    ]);
    if (POSIX) expect(statSync(log).mode & 0o777).toBe(0o600);
  });

  test.runIf(POSIX)("passes a signal on", async () => {
    const box = await nodeAsAgent();
    const child = box.run("cursor-agent-logged", ["-e", "console.log('up'); setTimeout(() => {}, 20000)"]);
    await once(child.stdout, "data");
    child.kill("SIGTERM");
    expect((await child).exitCode).toBe(143);
  });

  test.runIf(POSIX)("runs the agent whatever is wrong with the log or the variables", async () => {
    const box = await nodeAsAgent();
    symlinkSync(box.write("precious", "kept"), join(box.cwd, "link"));
    for (const [env, said] of [
      [{ CURSOR_AUTO_LOG: "precious/log" }, "cannot be written"],
      [{ CURSOR_AUTO_LOG: "link" }, "is not a regular file"],
      [{ CURSOR_AUTO_LOG_SCAN_CAP: "lots" }, "CURSOR_AUTO_LOG_SCAN_CAP must be"],
    ]) {
      const result = await box.run("cursor-agent-logged", ["-p", "1 + 1"], { env });
      expect(result).toMatchObject({ exitCode: 0, stdout: "2", stderr: expect.stringContaining(said) });
    }
    expect(box.read("precious")).toBe("kept");
    const spoil = "const log = process.env.CURSOR_AUTO_LOG; fs.rmSync(log); fs.mkdirSync(log)";
    expect((await box.run("cursor-agent-logged", ["-e", spoil])).exitCode).toBe(0);
  });

  test.runIf(POSIX)("can itself be CURSOR_AGENT_BIN", async () => {
    const box = await sandbox({ CURSOR_AGENT_BIN: commandPath("cursor-agent-logged") });
    const bin = join(box.root, "bin");
    mkdirSync(bin);
    symlinkSync(process.execPath, join(bin, "cursor-agent"));
    const result = await box.wrapper(["--help"], { env: { PATH: bin + delimiter + box.env.PATH } });
    expect(result.exitCode).toBe(0);
    expect(result.stderr.match(/logging to/g)).toHaveLength(1);
  });

  test("logs a worker as part of its process", async () => {
    const box = await nodeAsAgent();
    await box.run("cursor-agent-logged", [
      "-e",
      `new worker_threads.Worker(${JSON.stringify(box.write("idle.cjs", ""))})`,
    ]);
    expect(events(box)).toEqual(["session_start", "session_end"]);
  });

  test("says how to install a missing agent", async () => {
    const box = await sandbox({ CURSOR_AGENT_BIN: "./missing" });
    const result = await box.run("cursor-agent-logged", []);
    expect(result).toMatchObject({ exitCode: 127, stderr: expect.stringContaining("install it") });
  });
});

describe("cursor-auto traffic", () => {
  const call = (name, fields) =>
    JSON.stringify({
      event: "http",
      host: "api2.cursor.sh",
      reqMethod: "POST",
      reqPath: `/aiserver.v1.AiService/${name}?token=HUSH`,
      reqHeaders: { "x-other": "HUSH" },
      reqBodyLen: 10,
      respStatus: 200,
      respBodyLen: 20,
      durMs: 30,
      ...fields,
    });
  const scan = (...modelHits) => ({ modelHits, sampleStrings: ["HUSH"] });

  test("groups the original tool's log by call, counts bad lines and prints no secret", async () => {
    const box = await sandbox();
    const lines = [
      JSON.stringify({ event: "session_start", argv: ["--api-key", "HUSH"] }),
      JSON.stringify({ event: "HUSH" }),
      call("GetDefaultModelForCli", { respScan: scan("composer-2-fast", "claude-HUSH") }),
      call("GetDefaultModelForCli", { respStatus: "503", durMs: 50 }),
      call("GetUsableModels", { respScan: scan("gpt-5.2") }),
      call("GetUsableModels", { respScan: scan("gpt-5.2-low", "gpt-5-mini") }),
      call("TrackEvents", { reqScan: scan("gpt-5.2") }),
      call("x", { host: "me:HUSH@host", reqMethod: "HUSH", reqPath: "/HUSH", respStatus: "HUSH", durMs: {} }),
      "{HUSH",
      "[]",
      JSON.stringify({ v: 2, event: "http" }),
      "x".repeat(3_000_000),
    ];
    box.write("old.log", lines.join("\r\n"));
    const [text, json] = await Promise.all([
      box.auto(["traffic", "old.log"]),
      box.auto(["traffic", "--json", "old.log"]),
    ]);
    const summary = JSON.parse(json.stdout);
    expect(summary).toMatchObject({
      events: { session_start: 1, other: 1, http: 6 },
      bad_lines: 4,
      default_models: { "composer-2-fast": 1 },
      usable_models: ["gpt-5.2-low", "gpt-5-mini"],
      telemetry_models: { "gpt-5.2": 1 },
    });
    expect(summary.calls[0]).toMatchObject({
      count: 2,
      outcomes: { 200: 1, 503: 1 },
      sent_bytes: 20,
      max_ms: 50,
    });
    expect(text.stdout).toMatch(/GetDefaultModelForCli +2 +200, 503 +20 +40 +40 +50 +composer-2-fast/);
    expect(text.stdout + text.stderr + json.stdout).not.toMatch(/hush/i);
  });

  test("knows the families of the user's own catalogue", async () => {
    const box = await sandbox();
    box.write(box.own("cursor-models.tsv"), "novel-1-deep\tNovel\n");
    box.write(
      "cursor-auto.log",
      call("GetUsableModels", { respScan: scan("novel-2-deep", "novel-2-unheard") }),
    );
    expect(JSON.parse((await box.auto(["traffic", "--json"])).stdout).usable_models).toEqual([
      "novel-2-deep",
    ]);
  });

  test("refuses a missing log or a folder", async () => {
    const box = await sandbox();
    for (const args of [[], ["."]]) {
      const result = await box.auto(["traffic", ...args]);
      expect(result).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining("run cursor-agent-logged first"),
      });
    }
  });
});
