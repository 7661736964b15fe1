import { describe, expect, test } from "vitest";
import { HARD_PROMPT, tier } from "../../support/models.ts";
import { sandbox } from "../../support/sandbox.ts";
import { HAS_TERMINAL, onTerminal } from "../../support/terminal.ts";

const AGENT = `#!/bin/sh
[ -t 0 ] && [ -t 1 ] && [ -t 2 ] || exit 9
echo "arguments: $*."
read -r typed
echo "heard: $typed"
exit 7
`;

async function session(args) {
  const box = await sandbox();
  box.env.CURSOR_AGENT_BIN = box.write("agent.sh", AGENT, 0o755);
  const terminal = onTerminal(box, "cursor-auto-router", args);
  await terminal.shows(/arguments: .*\.\n/);
  terminal.type("go on\n");
  expect([await terminal.exitCode(), terminal.text()]).toEqual([7, expect.stringContaining("heard: go on")]);
  expect(/not routed; `cursor-auto chat`/.test(terminal.text())).toBe(args.length === 0);
  return /arguments: (.*)\./.exec(terminal.text())[1];
}

describe.runIf(HAS_TERMINAL)("an interactive agent has the terminal and the keyboard", () => {
  test("and a model for its opening prompt", async () => {
    const [, model, prompt] = /^--model (\S+) (.*)/.exec(await session([HARD_PROMPT]));
    expect([tier(model), prompt]).toEqual([2, HARD_PROMPT]);
  });

  test("and no model when it has no prompt", async () => {
    expect(await session([])).toBe("");
  });
});
