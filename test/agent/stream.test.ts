import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { diagnose } from "../../src/agent/failure.ts";
import { StreamReader } from "../../src/agent/stream.ts";
import { LineSplitter } from "../../src/system/lines.ts";
import { parsePs } from "../../src/system/process-tree.ts";
import { AGENT_ERRORS } from "../support/agent-errors.mjs";
import { readShared } from "../support/models.ts";
import { HAS_SHARED_DATA, SHARED_DATA } from "../support/sandbox.ts";

function read(text, maxChars = 1e6) {
  const reader = new StreamReader();
  const splitter = new LineSplitter(maxChars);
  const events = [...splitter.push(Buffer.from(text)), ...splitter.end()].map((line) => reader.read(line));
  return { reader, of: (type) => events.filter((event) => event.type === type) };
}
const lines = (...events) => events.map((event) => JSON.stringify(event)).join("\n");

test("calls are paired by id, whatever their shape or order", () => {
  const call = (subtype, call_id, tool_call) => ({ type: "tool_call", subtype, call_id, tool_call });
  const { of } = read(
    lines(
      call("started", "1", { tool: { case: "writeToolCall", value: { args: { path: "a" } } } }),
      call("started", "2", { noveltyToolCall: {} }),
      { type: "retry", subtype: "starting" },
      call("completed", "2", { noveltyToolCall: { result: { rejected: {} } } }),
      call("completed", "1", { writeToolCall: { result: { success: {} } } }),
    ),
  );
  expect(of("tool-ended")).toMatchObject([
    { action: "novelty", rejected: true },
    { action: "write a", wrote: "a" },
  ]);
});

test("a result too long to hold still ends the task, with its usage", () => {
  const { reader } = read(
    lines({ type: "result", is_error: false, result: "x".repeat(50_000), usage: { outputTokens: 7 } }),
    5000,
  );
  expect(reader.result).toMatchObject({ isError: false, usage: { outputTokens: 7 } });
});

test("every known error has its kind", () => {
  const kinds = Object.entries(AGENT_ERRORS).map(
    ([name, text]) => `${name}=${diagnose(`Retry attempt 1...\n${text}`, "").kind}`,
  );
  expect(kinds.join(" ")).toBe(
    "login=login badKey=login trust=trust unknownModel=unknown-model invalidModel=unknown-model freePlan=free-plan usageLimit=usage-limit teamLimit=usage-limit capacity=capacity maxMode=unusable-model region=unusable-model stalled=transient fatal=agent offline=transient configRace=transient",
  );
});

test("the process listing of macOS gives groups and marks, without zombies", () => {
  expect(parsePs(" 10 10 Ss node a M=1/2 X=y\n 11 10 Z (node)\n 12 12 R+ vim", "M=1")).toEqual([
    { pid: 10, group: 10, marked: true },
    { pid: 12, group: 12, marked: false },
  ]);
});

describe.runIf(HAS_SHARED_DATA)("captures of the real agent", () => {
  const capture = (name) => readShared(`cursor-samples/${name}`);
  const names = HAS_SHARED_DATA
    ? readdirSync(`${SHARED_DATA}/cursor-samples`).filter((name) => /^(stream|result)/.test(name))
    : [];

  test("each has a result, a final answer, and an end to every call", () => {
    expect(names.length).toBeGreaterThan(7);
    for (const name of names) {
      const { reader, of } = read(capture(name));
      const ids = (type) =>
        of(type)
          .map(({ id }) => id)
          .sort();
      expect([name, reader.result.isError, of("diagnostic")]).toEqual([name, false, []]);
      expect(reader.answer).not.toBe("");
      expect(JSON.parse(capture(name).trim().split("\n").at(-1)).result.endsWith(reader.answer)).toBe(true);
      expect(ids("tool-ended")).toEqual(ids("tool-started"));
    }
  });

  test("a repeat is dropped, and rejections, edits and errors are seen", () => {
    expect(read(capture("stream-2026-10-30-partial-duplicate.jsonl")).of("text")).toEqual([
      { type: "text", text: "pong" },
    ]);
    const ended = read(capture("stream-2026-10-30-edit-windows.excerpt.jsonl")).of("tool-ended");
    expect(ended).toContainEqual(expect.objectContaining({ action: "shell npm test", rejected: true }));
    expect(ended).toContainEqual(expect.objectContaining({ wrote: "<cwd>\\README.md" }));
    const errors = ["workspace-trust", "out-of-usage", "config-rename-race"];
    expect(errors.map((name) => diagnose(capture(`error-${name}.stderr.txt`), "").kind)).toEqual([
      "trust",
      "usage-limit",
      "transient",
    ]);
  });
});
