import { describe, expect, test } from "vitest";
import { EVERYDAY, HARD_PROMPT, tier } from "../support/models.ts";
import { sandbox } from "../support/sandbox.ts";
import { HAS_TERMINAL, onTerminal } from "../support/terminal.ts";

const FLAG = "add a --quiet flag to the CLI";
const turnsIn = ({ stdout }) => stdout.split("\n").map((line) => JSON.parse(line));

describe("on a pipe", () => {
  test("each line is a turn, and stdout holds only the answers", async () => {
    const box = await sandbox();
    box.agent.script(() => [
      { write: "a.txt" },
      { shell: "touch ran" },
      { finish: "It is \x1b[2J**done**." },
    ]);
    const { stdout, stderr, exitCode } = await box.auto(["chat", FLAG], {
      input: "\r\nstill broken\r\n/why\n",
    });
    expect([
      exitCode,
      stdout.includes("\x1b"),
      stdout.match(/\*\*done\*\*/g).length,
      box.exists("ran"),
    ]).toEqual([0, false, 2, false]);
    expect(stderr).toMatch(new RegExp(`▸ ${EVERYDAY}.*· edit a.txt.*denied.*one step up.*stance: fail`, "s"));
  });

  test("/stronger, /model and /new do what they say, and --continue goes on", async () => {
    const box = await sandbox();
    const input = [
      FLAG,
      "/stronger",
      FLAG,
      "/new",
      FLAG,
      "/model gpt-5.6-luna-low",
      HARD_PROMPT,
      "/model router",
      HARD_PROMPT,
    ];
    const turns = turnsIn(await box.auto(["chat", "--json"], { input: input.join("\n") }));
    expect(turns.map(({ route }) => tier(route.model))).toEqual([1, 2, 1, 0, 2]);
    expect(turns[3].route.model).toBe("gpt-5.6-luna-low");
    expect(new Set(turns.map(({ chat }) => chat)).size).toBe(2);
    const [next] = turnsIn(await box.auto(["chat", "--json", "--continue", "yes, go ahead"]));
    expect(next).toMatchObject({
      chat: turns[4].chat,
      answer: "done",
      route: { model: turns[4].route.model },
    });
  });

  test.for([
    [["--continue"], {}, "", 2, /no chat to continue/],
    [["--resume", "nonesuch"], {}, "", 1, /nonesuch cannot be opened/],
    [[], { FAKE_AGENT_LOGGED_OUT: "1" }, "", 1, /cursor-agent login/],
    [[], {}, "/model claude-opus\nhello", 2, /not offered/],
    [[], {}, "/stonger", 2, /did you mean \/stronger/],
  ])("says what is wrong: %j %j %j", async ([args, env, input, code, message]) => {
    const box = await sandbox(env);
    const { exitCode, stderr } = await box.auto(["chat", ...args], { input });
    expect([exitCode, stderr, box.agent.calls]).toEqual([code, expect.stringMatching(message), []]);
  });

  test.for([[{ exit: 3 }], [{ fail: "stalled" }]])("a turn that ends in %j is exit 1", async ([step]) => {
    const box = await sandbox();
    box.agent.script(() => [step]);
    expect((await box.auto(["chat", FLAG])).exitCode).toBe(1);
  });
});

describe.runIf(HAS_TERMINAL)("on a terminal", () => {
  async function chatting(box) {
    box.agent.hold();
    const terminal = onTerminal(box, "cursor-auto", ["chat"]);
    await terminal.shows(/› $/);
    return terminal;
  }

  test("a paste is one turn, files complete, Markdown is rendered, and history lasts", async () => {
    const box = await sandbox();
    box.write("src/exporter.ts", "");
    const terminal = await chatting(box);
    terminal.type("\x1b[200~one\r\ttwo\rsee \x1b[201~@src/ex\t");
    await terminal.shows(/@src\/exporter\.ts/);
    terminal.type("\r");
    const call = await box.agent.next();
    expect(call.blocks).toMatchObject([
      { text: "one\n\ttwo\nsee @src/exporter.ts" },
      { type: "resource_link", name: "exporter.ts" },
    ]);
    await call.perform({ say: "So far" });
    await terminal.shows(/So far/);
    void call.finish("\n\n3. a **bold** step\n\n```odd\ncode\n```\n");
    await terminal.shows(/3\. a bold step\n\n {2}code\n\n› $/);
    terminal.type("\x04");
    expect([await terminal.exitCode(), terminal.text()]).toEqual([
      0,
      expect.stringContaining("chat --resume fake-"),
    ]);

    const again = await chatting(box);
    again.type("\x1b[A\r");
    expect((await box.agent.next()).prompt).toBe(call.prompt);
  });

  test("keys typed ahead answer no question, and Ctrl-C cancels only the turn", async () => {
    const box = await sandbox();
    const terminal = await chatting(box);
    terminal.type(`${FLAG}\ry`);
    const call = await box.agent.next();
    const refused = call.perform({ shell: "touch one" });
    await terminal.shows(/Allow "shell touch one"\? .*$/);
    terminal.type("\r");
    expect(await refused).toBe("reject-once");
    const allowed = call.perform({ shell: "touch two" });
    await terminal.shows(/Allow "shell touch two"\? .*$/);
    terminal.type("y\r");
    expect(await allowed).toBe("allow-once");
    const questions = [
      {
        id: "q",
        prompt: "Which?",
        options: [
          { id: "a", label: "This" },
          { id: "b", label: "That" },
        ],
      },
    ];
    const answered = call.perform({ request: "cursor/ask_question", params: { questions } });
    await terminal.shows(/2\. That\n\nWhich number\? $/);
    terminal.type("2\r");
    expect((await answered).outcome.answers).toEqual([{ questionId: "q", selectedOptionIds: ["b"] }]);
    terminal.type("\x03");
    await terminal.shows(/\(cancelled\)\n› $/);
    terminal.type("\x04");
    expect(await terminal.exitCode()).toBe(0);
  });
});
