import { expect, test } from "vitest";
import { parseCatalogue } from "../../src/models/catalogue.ts";
import { parseModelId } from "../../src/models/figures.ts";
import { figures, PACKAGED, readShared } from "../support/models.ts";
import { HAS_SHARED_DATA } from "../support/sandbox.ts";

test.for([
  "auto\tAuto\nm-1\tModel One\n",
  'id,name\nauto,Auto\n"m-1","Model One"\n',
  "sep=;\nauto;Auto\nm-1;Model One\n",
  "Values\n\nauto\tAuto\nm-1\tModel One\n",
  "Our models, 2026\t\nID\tNAME\nAUTO\tAuto\nM-1\tModel One\n",
  "id\tname\r\n\r\n auto \t Auto\r\nm-1\tModel One",
  "Available models\n\nauto - Auto (current, default)\nm-1 - Model  One\u200b\n\nTip: use --model <id> - now",
  "\x1b[2K\x1b[GLoading models…\n\x1b[2K\x1b[1A\x1b[2K\x1b[GAvailable models\nauto - Auto  (default)\nm-1 - Model One  (current)",
  "\x1b[36mauto\x1b[39m \x1b[2m- Auto\x1b[22m\n\x1b[36mm-1\x1b[39m \x1b[2m- Model One\x1b[22m",
])("reads %j", (text) => {
  expect(parseCatalogue(text, "f")).toEqual({
    catalogue: { auto: "Auto", "m-1": "Model One" },
    problems: [],
  });
});

test("takes a bare id, and reports a line that is no model", () => {
  expect(parseCatalogue("m-1 (current)\n--force\nError: log in first", "f")).toMatchObject({
    catalogue: { "m-1": "" },
    problems: [{ line: 2 }, { line: 3 }],
  });
});

test.for([
  ["claude-4.6-opus-high-thinking", { family: "claude-4.6-opus", effort: "high", thinking: true }],
  ["claude-opus-5-thinking-max-fast", { family: "claude-opus-5", effort: "max", fast: true }],
  ["gpt-5.5-extra-high-fast", { family: "gpt-5.5", effort: "xhigh" }],
  ["gpt-5.1-codex-max-low", { family: "gpt-5.1-codex-max", effort: "low" }],
  ["gpt-5.2", { family: "gpt-5.2", fast: false }],
])("takes %s apart", ([id, parts]) => {
  expect(parseModelId(id)).toMatchObject(parts);
});

test("a fast id has its base id's score at its own price", () => {
  expect(figures("composer-2.5-fast")).toMatchObject({
    score: 27.7,
    usd: expect.closeTo(0.68 * 6),
    pool: "cursor",
  });
});

test.runIf(HAS_SHARED_DATA)(
  "the packaged catalogue is the captured listing, and older captures are read",
  () => {
    const read = (name) => parseCatalogue(readShared(`cursor-samples/list-models-${name}`), name);
    expect(read("2026-10-30.txt")).toEqual({ catalogue: PACKAGED.catalogue, problems: [] });
    const sizes = ["2026-10-30.txt", "2026-04-18.tsv", "2026-08-04.excerpt.txt", "2026-08-25.excerpt.txt"];
    expect(sizes.map((name) => Object.keys(read(name).catalogue).length)).toEqual([270, 93, 8, 3]);
  },
);
