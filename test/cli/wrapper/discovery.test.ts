import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { executablesNamed, programAt } from "../../../src/system/program.ts";
import { commandPath, FAKE_AGENT, POSIX, sandbox } from "../../support/sandbox.ts";

/** A PATH of Node and the folders `first` and `second`, and no CURSOR_AGENT_BIN. */
async function bareMachine() {
  const box = await sandbox({ CURSOR_AGENT_BIN: undefined });
  const link = (target, path) => {
    mkdirSync(dirname(join(box.root, path)), { recursive: true });
    symlinkSync(target, join(box.root, path));
    return join(box.root, path);
  };
  link(process.execPath, "node/node");
  box.env.PATH = ["first", "second", "node"].map((name) => join(box.root, name)).join(":");
  const script = (path, body) => box.write(join(box.root, path), `#!/bin/sh\n${body}\n`, 0o755);
  return { box, link, script };
}

describe.runIf(POSIX)("finding the agent", () => {
  test("the wrapper linked as cursor-agent passes over itself", async () => {
    const { box, link } = await bareMachine();
    const wrapper = link(commandPath("cursor-auto-router"), "first/cursor-agent");
    link(FAKE_AGENT, "second/cursor-agent");
    for (const CURSOR_AGENT_BIN of [undefined, wrapper]) {
      expect((await box.exec(wrapper, ["-p", "hi"], { env: { CURSOR_AGENT_BIN } })).stdout).toBe("done");
    }
  });

  test("a script called cursor-agent that runs the wrapper does not loop", async () => {
    const { box, link, script } = await bareMachine();
    script("first/cursor-agent", `exec '${commandPath("cursor-auto-router")}' "$@"`);
    link(FAKE_AGENT, "second/cursor-agent");
    await box.wrapper(["-p", "hi"]);
    expect(box.agent.calls.map(({ args }) => args.length)).toEqual([4]);
  });

  test("cursor-agent in ~/.local/bin beats an `agent` on PATH", async () => {
    const { box, link, script } = await bareMachine();
    script("first/agent", "echo grok 1.0");
    link(FAKE_AGENT, "home/.local/bin/cursor-agent");
    expect((await box.wrapper(["-p", "hi"])).stdout).toBe("done");
  });

  test("`agent` is used only when it proves to be Cursor's", async () => {
    const { box, link, script } = await bareMachine();
    script("first/agent", "echo grok 1.0");
    script("first/cursor", "echo editor");
    expect(await box.wrapper(["-p", "hi"])).toMatchObject({
      exitCode: 127,
      stdout: "",
      stderr: expect.stringContaining("cursor.com/install"),
    });
    link(FAKE_AGENT, "second/agent");
    expect((await box.wrapper(["-p", "hi"])).stdout).toBe("done");
  });
});

test.runIf(POSIX).for([
  ["cursor-auto-router", ["-p", "add a retry to the client"], "done"],
  ["cursor-auto-plan", ["--exec", "-p", "add a retry to the client"], "[t1] done"],
  ["cursor-auto", ["validate"], "6 roles"],
])("%s works through a chain of links on PATH", async ([name, args, output]) => {
  const { box, link } = await bareMachine();
  link(link(commandPath(name), "elsewhere/link"), `first/${name}`);
  expect(await box.exec(name, args, { env: { CURSOR_AGENT_BIN: FAKE_AGENT } })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(output),
  });
});

test("a CURSOR_AGENT_BIN that names nothing is exit 127", async () => {
  const box = await sandbox({ CURSOR_AGENT_BIN: "./nowhere" });
  expect(await box.wrapper(["-p", "hi"])).toMatchObject({
    exitCode: 127,
    stderr: expect.stringContaining("./nowhere"),
  });
});

test("the trust check is shown, and neither forced nor tried on other models", async () => {
  const box = await sandbox({ FAKE_AGENT_UNTRUSTED: "1" });
  const { stderr, exitCode } = await box.wrapper(["-p", "hi"]);
  expect([exitCode, stderr.match(/Pass --trust/g)]).toEqual([1, ["Pass --trust"]]);
});

describe("a Windows .cmd shim is traced to its script, so no shell sees the prompt", () => {
  test("as Cursor installs it", async () => {
    const box = await sandbox();
    const shim = box.write("cursor-agent.cmd", "powershell.exe -File cursor-agent.ps1 %*", 0o755);
    box.write("versions/2026.9.30-aaa/index.js", "");
    const script = box.write("versions/2026.11.05-bbb/index.js", "");
    const node = box.write("versions/2026.11.05-bbb/node.exe", "");
    expect([...executablesNamed("cursor-agent", { Path: box.cwd }, [], "win32")]).toEqual([shim]);
    expect(programAt(shim, "win32")).toEqual({ path: shim, file: node, leadingArgs: [script] });
  });

  test.runIf(POSIX)(
    "so a prompt arrives byte for byte, and a long one stays off the command line",
    async () => {
      const { box, link, script } = await bareMachine();
      script("first/cursor-agent.cmd", 'exit 9\n"%_prog%" "%dp0%\\agent.cjs" %*');
      link(FAKE_AGENT, "first/agent.cjs");
      const asWindows = 'Object.defineProperty(process, "platform", { value: "win32" });';
      const node = [
        "--require",
        box.write("../windows.cjs", asWindows),
        commandPath("cursor-auto-router"),
        "-p",
      ];
      const env = { CURSOR_AGENT_BIN: "cursor-agent" };
      const [odd, long] = ['build with "-X main.v=1"\n& echo %PATH%', "fix this. ".repeat(4000)];
      await box.exec(process.execPath, [...node, odd], { env });
      await box.exec(process.execPath, node, { env, input: long });
      expect(box.agent.calls.map(({ prompt, args }) => [prompt, args.slice(2)])).toEqual([
        [odd, ["-p", odd]],
        [long, ["-p"]],
      ]);
    },
  );

  test("as npm writes it, and otherwise not at all", async () => {
    const box = await sandbox();
    const shim = box.write("a.cmd", '"%_prog%"  "%dp0%\\node_modules\\a\\cli.js" %*');
    expect(programAt(shim, "win32").leadingArgs).toEqual([join(box.cwd, "node_modules/a/cli.js")]);
    expect(() => programAt(box.write("b.cmd", "mystery %*"), "win32")).toThrow("set CURSOR_AGENT_BIN");
  });
});
