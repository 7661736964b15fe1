import { expect, test } from "vitest";
import { recall } from "../../src/classify/memory.ts";
import { originalSignature, signatureOf, traceOf } from "../../src/classify/signature.ts";
import { PAIRS } from "./pairs.ts";

function matches(learned, prompt) {
  const overrides = new Map([[signatureOf(traceOf(learned)), { labels: {}, whole: true, examples: [] }]]);
  return recall({ overrides }, prompt) !== undefined;
}

test.for([
  ["tuning", 0, { paraphrases: 28, others: 0 }],
  ["held-out", 1, { paraphrases: 26, others: 1 }],
])("the %s half gives the documented figures", ([, parity, figures]) => {
  const half = PAIRS.filter((_, row) => row % 2 === parity);
  const matched = (column) => half.filter((row) => matches(row[0], row[column])).length;
  expect({ of: half.length, paraphrases: matched(1), others: matched(2) }).toEqual({ of: 30, ...figures });
});

test("the original signature is reproduced", () => {
  expect(originalSignature("Café: fix the Fix v2.0")).toBe("0 caf fix the v2");
});

const TEMPLATE =
  "You are working in the billing monorepo. Follow the style guide, keep functions small, never touch generated files, and always run the linter before you finish anything. Task: ";

test("a long prompt matches itself and its paraphrase, but not another use of its template", () => {
  const learned = `${TEMPLATE}rename the invoice helper`;
  expect(matches(learned, `Please: ${TEMPLATE}rename our invoice helper, thanks`)).toBe(true);
  expect(matches(learned, `${TEMPLATE}redesign ledger locking`)).toBe(false);
  expect(matches(TEMPLATE.repeat(5000), TEMPLATE.repeat(5000))).toBe(true);
});

test("one other verb makes another request, however many words agree", () => {
  const rest = "retry logic around every database call made during nightly customer invoice export jobs";
  expect(matches(`add ${rest}`, `remove ${rest}`)).toBe(false);
});

test("a prompt without words matches nothing", () => {
  expect(matches("???", "!!!")).toBe(false);
});
