import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { openClassifier } from "../../src/classify/builtin/classifier.ts";

const WEIGHTS = fileURLToPath(new URL("../../assets/classifier.bin", import.meta.url));
const classifier = openClassifier(WEIGHTS);
const tierOf = (prompt: string): number => classifier.predict(prompt).tier;

function similarity(a: string, b: string): number {
  const other = classifier.embed(b);
  return classifier.embed(a).reduce((sum, value, i) => sum + value * (other[i] ?? 0), 0);
}

// None of these prompts may be added to the training corpus.
describe("failures reported against other routers", () => {
  const role = "You are a principal engineer. You own the architecture, every deploy and all async code.";

  it.each([
    `${role}\n\nhi`,
    `${role}\nhi`,
    `${role} hi`,
    "cap the nickname input at 30 characters",
    "fix typo",
  ])("keeps %j at tier 0", (prompt) => {
    expect(tierOf(prompt)).toBe(0);
  });

  it.each([
    "two customers sometimes get each other's invoices after a deploy",
    "fix the typo in auth.ts, then redesign the session layer to remove the race condition",
    "why does the scheduler deadlock under load when two workers share a lease?",
    "remove debug endpoints from prod and migrate all auth to OAuth2",
    "add a comment system with threading, moderation and a Postgres schema",
    "list files that leak credentials, rotate them and rewrite git history",
    "convert var to const across the monorepo and port it all to strict TypeScript",
    "why does the kernel module intermittently crash",
    "define a sharding strategy for our database",
    "what is the safest zero-downtime way to shard our 4TB Postgres?",
    "delete print queue service and all its callers",
    "build this landing page from mock.png",
  ])("keeps %j above tier 0", (prompt) => {
    expect(tierOf(prompt)).toBeGreaterThan(0);
  });

  it("still sees a hard request behind a preamble", () => {
    expect(tierOf(`${role}\n\nwhy does the kernel module intermittently crash`)).toBe(2);
  });

  it("gives a Portuguese prompt the labels of its English twin", () => {
    const { tier, bucket } = classifier.predict(
      "evaluate the two queue architectures and recommend one, with risks",
    );
    const portuguese = "avalie as duas arquiteturas de fila e recomende uma, com riscos";
    expect(classifier.predict(portuguese)).toMatchObject({ tier, bucket });
  });
});

describe("predict", () => {
  it.each(["make the button blue", "rename foo to bar", "push it"])(
    "keeps the plain %j at tier 0",
    (prompt) => {
      expect(tierOf(prompt)).toBe(0);
    },
  );

  it("answers any text with a bucket and a probability", () => {
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ size: "large" }));
    fc.assert(
      fc.property(text, (prompt) => {
        const { bucket, chances } = classifier.predict(prompt);
        return /^[a-z_]+$/.test(bucket) && chances.every((chance) => chance > -1e-9 && chance <= 1);
      }),
    );
  });

  it("reads only the two ends of a huge prompt", () => {
    const log = "2031-04-02 10:00:01 INFO worker ready\n".repeat(130_000);
    const around = (middle: string): string => `why does this hang?\n${log}${middle}\n${log}`;
    expect(classifier.predict(around("redesign everything"))).toEqual(classifier.predict(around("thanks")));
  });

  it("answers alike before and after a batch has brought the weights into memory", () => {
    const fresh = openClassifier(WEIGHTS);
    const prompt = "add pagination to the orders endpoint and update its tests";
    const answer = (): unknown => [fresh.predict(prompt), fresh.embed(prompt)];
    const first = answer();
    for (let i = 0; i < 300; i++) expect(answer()).toEqual(first);
  });
});

describe("embed", () => {
  it("has unit length, or is zero when no word is known", () => {
    expect(Math.hypot(...classifier.embed("speed up the slow query"))).toBeCloseTo(1);
    expect(Math.hypot(...classifier.embed("🙂"))).toBe(0);
  });

  it.each([
    "make the sluggish SQL queries faster",
    "优化数据库慢查询",
    "acelera la consulta lenta de la base de datos",
  ])("puts %j near its paraphrase", (paraphrase) => {
    const unrelated = similarity(paraphrase, "write a poem about the sea");
    expect(similarity(paraphrase, "speed up the slow database query")).toBeGreaterThan(unrelated + 0.3);
  });

  it("ignores pasted code", () => {
    expect(similarity("explain this\n```\nconst socket = connect(host);\n```", "explain this")).toBeCloseTo(
      1,
    );
  });
});

describe("the weights file", () => {
  it("is at most 8 MB", () => {
    expect(statSync(WEIGHTS).size).toBeLessThanOrEqual(8_000_000);
  });

  it("is refused when another tokeniser trained it", () => {
    const folder = mkdtempSync(join(tmpdir(), "weights-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "classifier.bin");
    writeFileSync(file, readFileSync(WEIGHTS, "latin1").replace(/"tokeniser":\d/, '"tokeniser":0'), "latin1");
    expect(() => openClassifier(file)).toThrow("was trained with tokeniser 0");
  });

  it.each([
    ["empty", Buffer.alloc(0)],
    ["something else", Buffer.alloc(9000, "x")],
    ["cut short", readFileSync(WEIGHTS).subarray(0, -1)],
  ])("is refused by name when it is %s", (_, content) => {
    const folder = mkdtempSync(join(tmpdir(), "weights-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "classifier.bin");
    writeFileSync(file, content);
    expect(() => openClassifier(file)).toThrow(`${file} is damaged`);
  });
});
