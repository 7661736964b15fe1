import { join } from "node:path";
import { expect, test } from "vitest";
import { measureChecked, replay } from "../../eval/checked.mjs";
import { EVERYDAY, figures, tier } from "../support/models.ts";
import { HAS_SHARED_DATA, POSIX, SHARED_DATA } from "../support/sandbox.ts";

test("a missed failure ends a task unsolved, and saves the later attempts", () => {
  const outcomes = [{ a: { solved: false, usd: 1 }, b: { solved: true, usd: 10 } }];
  expect(replay(outcomes, ["a", "b", "a"], 0.25)).toEqual({ solved: 0.75, usd: 8.5 });
});

test.runIf(HAS_SHARED_DATA && POSIX)("with a perfect check, 78% are solved for at most $0.42 a task", () => {
  const router = {
    everyday: { model: EVERYDAY },
    describe: (id) => ({ tier: tier(id), usd: figures(id).usd }),
  };
  const [{ solved, usd }] = measureChecked(join(SHARED_DATA, "outcomes.tsv"), router).policies;
  expect(solved).toBeGreaterThanOrEqual(0.78);
  expect(usd).toBeLessThanOrEqual(0.42);
});
