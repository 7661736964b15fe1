import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { splitPrompt } from "../../src/classify/builtin/request.ts";
import { sampleText } from "../../src/classify/builtin/sample.ts";
import { splitWords } from "../../src/classify/builtin/words.ts";

describe("sampleText", () => {
  it("leaves a short text alone", () => {
    expect(sampleText("short", 5)).toBe("short");
  });

  it("keeps the head and the tail", () => {
    expect(sampleText(`head${"-".repeat(100)}tail`, 11)).toBe("head\n…\ntail");
  });

  it("stays within the limit and never splits a surrogate pair", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "😀", "𠮷"), maxLength: 40, size: "max" });
    fc.assert(
      fc.property(text, fc.nat(40), (whole, limit) => {
        const sample = sampleText(whole, limit);
        return sample.length <= limit && sample.isWellFormed();
      }),
    );
  });
});

describe("splitPrompt", () => {
  it.each([
    ["fenced code", "```\nanything at all\n```"],
    ["bare code", "function f() {\n  return 1;\n}"],
    ["a stack trace", "TypeError: x is undefined\n    at run (app.js:3:9)"],
    ["a log", "2031-04-02 10:00:01 INFO ready\n[worker] stopped"],
  ])("sets %s apart", (_, pasted) => {
    expect(splitPrompt(`${pasted}\nwhat is wrong?`)).toEqual({ request: "what is wrong?", pasted });
  });

  it("keeps lists and indented sentences in the request", () => {
    const request =
      "Do these:\n1. add a login page\n  - with tests\n    and make sure that it works on phones too";
    expect(splitPrompt(request)).toEqual({ request, pasted: "" });
  });

  it.each([
    "You are an expert in consensus.\nNever guess.\n\nsay hello",
    "System: be strict.\n\nMind the locks.\nUser: say hello",
    "Act as a security auditor. You miss nothing. say hello",
  ])("drops the preamble of %j", (prompt) => {
    expect(splitPrompt(prompt).request).toBe("say hello");
  });

  it("keeps a prompt that is only a role", () => {
    expect(splitPrompt("Act as a reviewer of my design").request).toBe("Act as a reviewer of my design");
  });
});

describe("splitWords", () => {
  const vocabulary = new Set(["parse", "http", "header", "shard", "daten", "bank", "数据库", "优化"]);
  const split = (text: string): string => splitWords(text, (word) => vocabulary.has(word)).join(" ");

  it.each([
    ["identifiers", "parseHTTPHeader", "parse http header"],
    ["endings and compounds", "sharding Datenbank", "shard daten bank"],
    ["unspaced scripts", "请优化数据库。", "请 优化 数据库 ."],
    ["numbers and marks", "is it 42? yes; go", "is it 0 ? yes . go"],
    ["references", "see img/mock.png and https://example.com/a?b=1", "see @ png and @"],
  ])("splits %s", (_, text, words) => {
    expect(split(text)).toBe(words);
  });
});
