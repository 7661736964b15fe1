import { statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { HARD_PROMPT, PACKAGED, tier } from "../../support/models.ts";
import { commandPath, POSIX, sandbox } from "../../support/sandbox.ts";

describe("the agent gets a model, then every argument unchanged", () => {
  test.for([
    [["-p", "fix the typo"], "fix the typo"],
    [["-p", "--output-format", "json", "fix the typo"], "fix the typo"],
    [["agent", "fix the typo"], "fix the typo"],
    [["refactor the parser", "-p"], "refactor the parser"],
    [["-pf", "-H", "X: --explain", "two", "words"], "two words"],
    [["-p", "--", "- fix the list", "--explain"], "- fix the list --explain"],
    [["-p", "-w", "tree", "--add-dir=x", "-"], "-"],
    [
      ["-p", 'run go build -ldflags "-X main.v=1" &\n$(true) | `id`'],
      'run go build -ldflags "-X main.v=1" &\n$(true) | `id`',
    ],
  ])("%j", async ([args, prompt]) => {
    const box = await sandbox();
    const { exitCode, stderr } = await box.wrapper(args);
    const [call] = box.agent.calls;
    const [logged] = box.readLines(box.own("router.log"));
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
    expect(call.args).toEqual(["--model", logged.picked, ...args]);
    expect([call.prompt, logged.prompt_head]).toEqual([prompt, prompt]);
    expect(PACKAGED.catalogue).toHaveProperty([call.model]);
  });

  test("an unknown flag reaches the agent, whose error and exit code are shown", async () => {
    const box = await sandbox();
    expect(await box.wrapper(["--brand-new", "-p", "hi"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("unknown option '--brand-new'"),
    });
  });
});

describe.runIf(POSIX)("nothing is added, and stdin is left alone", () => {
  test.for([
    [["-p", "--model", "brand-new-1", "hi"], {}],
    [["--model=gpt-5.2"], {}],
    [["status"], {}],
    [["mcp", "list", "--explain"], {}],
    [["--version"], {}],
    [["-h"], {}],
    [["--list-models"], {}],
    [["-p"], { ROUTER_DISABLE: "1" }],
  ])("%j %j", async ([args, env]) => {
    const box = await sandbox(env);
    box.env.CURSOR_AGENT_BIN = box.write("agent.sh", '#!/bin/sh\necho "$@"\nhead -n 1\n', 0o755);
    // The pipe stays open, so a wrapper that read it would never start the agent.
    const child = box.wrapper(args, { stdin: "pipe" });
    child.stdin.write("data\n");
    expect((await child).stdout).toBe(`${args.join(" ")}\ndata`);
    expect(box.exists(box.own("router.log"))).toBe(false);
  });
});

describe("piped stdin", () => {
  test.for([[["-p"]], [[]], [["-p", ""]], [["--resume", "abc"]]])("is the prompt for %j", async ([args]) => {
    const box = await sandbox();
    await box.wrapper(args, { input: HARD_PROMPT });
    expect(box.agent.calls[0].prompt).toBe(HARD_PROMPT);
    expect(tier(box.agent.calls[0].model)).toBe(2);
  });

  test("is handed on byte for byte, at any size and in any encoding", async () => {
    const box = await sandbox();
    const input = Buffer.concat([
      Buffer.from("\uFEFF fix 这个\r\n".repeat(70_000)),
      Buffer.of(0xff, 0, 0xc3),
    ]);
    await box.wrapper(["-p"], { input });
    const [{ stdin, args }] = box.agent.calls;
    expect(Buffer.from(stdin, "base64").equals(input)).toBe(true);
    expect(args).toHaveLength(3);
  });

  test("is not touched beside a prompt argument", async () => {
    const box = await sandbox();
    box.agent.hold();
    const run = box.wrapper(["-p", "review this"], { input: "a diff" });
    const call = await box.agent.next();
    expect(await call.perform({ readStdin: true })).toBe("a diff");
    await call.finish();
    await run;
  });

  test("adds no model when it is empty", async () => {
    const box = await sandbox();
    const { stderr, exitCode } = await box.wrapper(["-p"], { input: "" });
    expect([stderr, exitCode]).toEqual(["Error: No prompt provided for print mode", 1]);
    expect(box.exists(box.own("router.log"))).toBe(false);
  });
});

test("stdout, stderr and the exit code are the agent's", async () => {
  const box = await sandbox();
  box.agent.script(() => [{ stdout: "out\x1b[1m" }, { stderr: "err" }, { exit: 7 }]);
  expect(await box.wrapper(["-p", "hi"])).toMatchObject({ stdout: "out\x1b[1m", stderr: "err", exitCode: 7 });
});

test.runIf(POSIX).for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGHUP", 129],
])("%s reaches the agent, and the exit code is %i", async ([signal, code]) => {
  const box = await sandbox();
  box.agent.hold();
  const run = box.wrapper(["-p", "hi"]);
  const call = await box.agent.next();
  process.kill(run.pid, signal);
  await call.ended;
  expect((await run).exitCode).toBe(code);
});

describe.runIf(POSIX)("as without us", () => {
  test("an agent ends when the wrapper is killed, even one that ignores SIGTERM", async () => {
    const box = await sandbox();
    box.agent.hold();
    const run = box.wrapper(["-p", "hi"]);
    const call = await box.agent.next();
    await call.perform({ ignore: "SIGTERM" });
    process.kill(run.pid, "SIGKILL");
    await call.ended;
    expect((await run).signal).toBe("SIGKILL");
  });

  test.for(["exec yes", "while :; do echo y >/dev/stdout; done"])(
    "an agent can open /dev/stderr, and `%s` meets a broken pipe when the reader leaves",
    async (write) => {
      const box = await sandbox();
      box.env.CURSOR_AGENT_BIN = box.write(
        "agent.sh",
        `#!/bin/sh\necho note >/dev/stderr\n${write}\n`,
        0o755,
      );
      const script = '{ "$@"; echo "exit $?" >&2; } | head -n 1';
      const wrapper = [process.execPath, commandPath("cursor-auto-router"), "-p", "hi"];
      expect(await box.exec("sh", ["-c", script, "sh", ...wrapper])).toMatchObject({
        stdout: "y",
        stderr: "note\nexit 141",
      });
    },
  );
});

test.for([
  [["--explain"], {}],
  [[], { ROUTER_EXPLAIN: "1" }],
])("%j %j says the model, the reason and the stage in one line", async ([flags, env]) => {
  const box = await sandbox(env);
  const { stderr, stdout } = await box.wrapper([...flags, "-p", "hello"]);
  const [{ model, args }] = box.agent.calls;
  expect(stderr).toMatch(
    /^router: picked \S+ — trivial_chat\/fast\/normal: rule greeting; .* \(fastpath\) \(\d+ms\)$/,
  );
  expect(stderr).toContain(model);
  expect([stdout, args]).toEqual(["done", ["--model", model, "-p", "hello"]]);
});

test("the id that was passed is recorded, though the agent reports a display name", async () => {
  const box = await sandbox({ ROUTER_ALLOW: "composer-2.5" });
  const { stdout, stderr } = await box.wrapper(["-p", "--output-format", "stream-json", "hello"]);
  expect([JSON.parse(stdout.split("\n")[0]).model, stderr]).toEqual(["Composer 2.5", ""]);
  expect(box.readLines(box.own("usage.log"))).toMatchObject([{ model: "composer-2.5" }]);
});

test("--validate and --score are the subcommands, and start no agent", async () => {
  const box = await sandbox();
  expect((await box.wrapper(["--validate"])).stdout).toContain("ok: ");
  for (const args of [
    ["--score", "coding_hard/fast/max"],
    ["--score", "-p", "coding_hard fast max"],
  ]) {
    expect((await box.wrapper(args)).stdout).toContain("coding_hard/fast/max picks");
  }
  expect(box.agent.calls).toEqual([]);
});

test("the log is private, keeps the original's fields and masks secrets", async () => {
  const box = await sandbox();
  const prompt = "use the key sk-abcdefgh12345678abcdefgh here";
  await box.wrapper(["-p", prompt]);
  const [line] = box.readLines(box.own("router.log"));
  expect(box.agent.calls[0].prompt).toBe(prompt);
  expect(line).toMatchObject({
    prompt_head: "use the key <redacted> here",
    cache: "miss",
    fastpath: null,
    memory: null,
  });
  expect(line.t).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  if (POSIX) expect(statSync(box.own("router.log")).mode & 0o777).toBe(0o600);
});

describe("a fault of ours costs one line, and the agent still starts", () => {
  test.for([
    ["models.yaml", "buckets:\n  - name: [\n", /models\.yaml:\d+: /],
    ["models.yaml", "nothing: here\n", /models\.yaml:1: "buckets" is missing/],
    ["fastpath.yaml", "rules:\n  - {id: a, pattern: '(', bucket: quick_qa}\n", /fastpath\.yaml:2: .*broken/],
    [
      "fastpath.yaml",
      "rules:\n  - {id: slow, pattern: '(\\w+ ?)+!', bucket: quick_qa}\n",
      /:2: .*slow takes too long/,
    ],
    ["figures.yaml", "families: 3\n", /figures\.yaml:1: "families" must be/],
    ["settings.yaml", "clasifier: builtin\n", /settings\.yaml:1: .*did you mean "classifier"/],
    ["health.json", '{\n"blocked": {,}}', /health\.json:2: is not valid JSON/],
    ["health.json", '{"blocked": []}', /health\.json:1: "blocked" must be an object/],
    ["health.json/file", "", /health\.json: is a folder/],
    ["router.log/file", "", /router\.log: cannot be written/],
  ])("%s holding %j", async ([name, content, message]) => {
    const box = await sandbox();
    box.write(box.own(name), content);
    const { stderr, exitCode } = await box.wrapper(["-p", HARD_PROMPT]);
    expect(stderr.split("\n")).toEqual([expect.stringMatching(message)]);
    expect([exitCode, tier(box.agent.calls[0].model)]).toEqual([0, 2]);
  });

  test("a bad variable", async () => {
    const box = await sandbox({ ROUTER_TIMEOUT_SEC: "5s" });
    const { stderr, exitCode } = await box.wrapper(["-p", "hi"]);
    expect(stderr).toBe(
      'router: ROUTER_TIMEOUT_SEC: must be a number of seconds above 0, such as 12, not "5s"',
    );
    expect(exitCode).toBe(0);
  });
});
