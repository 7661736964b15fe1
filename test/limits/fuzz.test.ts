import { Command } from "commander";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAgentArguments } from "../../src/agent/arguments.ts";
import { StreamReader } from "../../src/agent/stream.ts";
import { compilePattern } from "../../src/classify/python-pattern.ts";
import { MODEL_ID, parseCatalogue } from "../../src/models/catalogue.ts";
import { waves } from "../../src/plan/graph.ts";
import { readModelDraft } from "../../src/plan/model-draft.ts";
import { parsePlanFile } from "../../src/plan/plan-file.ts";
import { LineSplitter } from "../../src/system/lines.ts";
import { PACKAGED } from "../support/models.ts";

// A longer search: FUZZ_RUNS=200000 FUZZ_SEED=2 npx vitest run fuzz
const SETTINGS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
const check = (...property) => fc.assert(fc.property(...property), SETTINGS);
const pieces = (...known) =>
  fc.array(
    fc.oneof(
      { arbitrary: fc.constantFrom(...known), weight: 6 },
      fc.string({ unit: "binary", maxLength: 4 }),
    ),
    { maxLength: 12 },
  );

test("arguments are forwarded unchanged, and read as commander reads them", () => {
  const words = [
    "-p",
    "-f",
    "-pf",
    "--model",
    "--model=m",
    "--resume",
    "-w",
    "-pw",
    "-wx",
    "-H",
    "-Hx",
    "--",
    "-",
    "a",
    "b c",
    "",
    "--explain",
  ];
  check(pieces(...words), (args) => {
    const { forwarded, own, prompt, flags } = parseAgentArguments(args);
    expect(forwarded.filter((arg) => arg !== "--explain")).toEqual(args.filter((arg) => arg !== "--explain"));
    expect(own.has("explain")).toBe(forwarded.length < args.length);
    const agent = new Command()
      .argument("[prompt...]")
      .exitOverride()
      .configureOutput({ writeErr() {}, writeOut() {} });
    for (const option of ["-p", "-f", "--model <m>", "--resume [id]", "-w [name]", "-H <h>"])
      agent.option(option);
    try {
      agent.parse(forwarded, { from: "user" });
    } catch {
      return;
    }
    expect([prompt, flags.get("model")]).toEqual([agent.args.join(" "), agent.opts().model]);
  });
});

test("a listing gives only ids that are fit to be an argument", () => {
  check(
    pieces(
      "m-1",
      " - ",
      "\t",
      "\n",
      "\r",
      "(current)",
      "\x1b[2K",
      "\x1b",
      "Tip:",
      "-",
      "__proto__",
      "\u200b",
      '"',
    ),
    (parts) => {
      for (const [id, name] of Object.entries(parseCatalogue(parts.join(""), "f").catalogue)) {
        expect([MODEL_ID.test(id), /[\x00-\x1f]/.test(name)]).toEqual([true, false]);
      }
    },
  );
});

const shaped = (keys, words) =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: "small" },
      fc.constantFrom(...words),
      fc.jsonValue({ maxDepth: 0 }),
      tie("object"),
      fc.array(tie("value"), { maxLength: 3 }),
    ),
    object: fc.dictionary(fc.constantFrom(...keys), tie("value"), { maxKeys: 6 }),
  })).object;

test("a stream gives the same events however it is cut into chunks", () => {
  const keys = [
    "type",
    "subtype",
    "message",
    "content",
    "text",
    "tool_call",
    "editToolCall",
    "tool",
    "args",
    "path",
    "result",
    "usage",
    "inputTokens",
  ];
  const words = ["assistant", "tool_call", "result", "error", "started", "completed", "字"];
  const event = fc
    .tuple(shaped(keys, words), fc.constantFrom(...words))
    .map(([fields, type]) => JSON.stringify({ ...fields, type }));
  check(
    fc.array(fc.oneof(event, fc.string()), { maxLength: 5 }),
    fc.integer({ min: 1, max: 40 }),
    fc.constantFrom(60, 1e6),
    (lines, size, limit) => {
      const bytes = Buffer.from(lines.join("\n"));
      const read = (step) => {
        const [splitter, reader, found] = [new LineSplitter(limit), new StreamReader(), []];
        for (let at = 0; at < bytes.length; at += step)
          found.push(...splitter.push(bytes.subarray(at, at + step)));
        return [[...found, ...splitter.end()].map((line) => reader.read(line)), reader.result];
      };
      expect(read(size)).toEqual(read(1e9));
    },
  );
});

test("a plan is refused as bad input, or has unique ids and no cycle", () => {
  const vocabulary = { buckets: PACKAGED.ladders.buckets, roles: [] };
  const ids = fc.constantFrom("t1", "t2", "t3", "a\nb", 1);
  const odd = shaped(
    ["id", "description", "bucket", "role", "depends_on", "writes", "pin", "model"],
    ["t1", "quick_qa", " "],
  );
  const sound = fc.record(
    { id: ids, description: fc.constant("x"), depends_on: fc.array(ids, { maxLength: 2 }) },
    { requiredKeys: ["description"] },
  );
  const tasks = fc.array(fc.oneof({ arbitrary: sound, weight: 4 }, odd), { maxLength: 4 });
  const expectRunnable = (draft) => {
    expect(new Set(draft.tasks.map(({ id }) => id)).size).toBe(draft.tasks.length);
    expect(waves(draft.tasks).flat()).toHaveLength(draft.tasks.length);
  };
  check(
    tasks,
    pieces(
      "tasks:",
      "\n",
      "- ",
      "  ",
      "description: x",
      "&a ",
      "*a",
      "<<: ",
      "[",
      "}",
      "? ",
      "!!set ",
      "---",
    ),
    (list, yaml) => {
      const repaired = readModelDraft({ tasks: list }, vocabulary);
      if (typeof repaired === "object") expectRunnable(repaired);
      for (const text of [JSON.stringify({ tasks: list }), yaml.join("")]) {
        let draft = null;
        try {
          draft = parsePlanFile({ file: "f", text }, vocabulary);
        } catch (error) {
          expect(error.name).toBe("InputError");
        }
        if (draft) expectRunnable(draft);
      }
    },
  );
});

test("a pattern's two forms agree on ASCII, and its openings rule out no match", () => {
  const pattern = fc.array(
    fc.constantFrom(..."a b B ( ) | ? * \\w \\b \\- [ab] [^a] {1,2} {,1} . (?!b) ^ $ ] {".split(" ")),
    { maxLength: 7 },
  );
  check(pattern, fc.string({ unit: fc.constantFrom(..."abA- "), maxLength: 3 }), (parts, text) => {
    let compiled = null;
    try {
      compiled = compilePattern(parts.join(""));
    } catch (error) {
      expect(error).toBeInstanceOf(SyntaxError);
      return;
    }
    const matches = new RegExp(...compiled.forUnicode).test(text);
    expect(new RegExp(...compiled.forAscii).test(text)).toBe(matches);
    expect(!matches || compiled.openings.some((opening) => text.toLowerCase().startsWith(opening))).toBe(
      true,
    );
  });
});
