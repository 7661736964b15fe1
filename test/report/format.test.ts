import { expect, test } from "vitest";
import { amount, money } from "../../src/report/format.ts";
import { table } from "../../src/report/table.ts";

test("columns line up around wide letters", () => {
  expect(
    table([
      ["名前", "n"],
      ["abc", 10],
    ]),
  ).toEqual(["名前   n", "abc   10"]);
});

test("amounts are rounded for reading", () => {
  expect([999, 62_400, 999_999].map(amount)).toEqual(["999", "62k", "1M"]);
  expect([0, 0.00123, 1234.5, null].map(money)).toEqual(["$0.00", "$0.0012", "$1,234.50", "?"]);
});
