import { expect, test } from "vitest";
import { HARD_PROMPT, tier } from "../support/models.ts";
import { sandbox } from "../support/sandbox.ts";

test("a downgrade does not spread to a harder request in nearly the same words", async () => {
  const box = await sandbox({ ROUTER_MEMORY: "1" });
  await box.route("fix the typo in the scheduler");
  await box.auto(["feedback", "over", "--bucket", "quick_qa"]);
  await box.auto(["learn"]);
  expect((await box.route("Fix the typo in the scheduler!")).source).toBe("memory");
  expect(tier((await box.route("fix the typo and the deadlock in the scheduler")).model)).toBeGreaterThan(0);
});

test("a judge that says too weak and names something weaker teaches nothing", async () => {
  const box = await sandbox({ ROUTER_MEMORY: "1" });
  const verdict = { verdict: "under", confidence: 1, suggested_bucket: "quick_qa" };
  box.write(
    box.own("judge.log"),
    `${JSON.stringify({ prompt_head: HARD_PROMPT, bucket: "deep_reason", verdict })}\n`.repeat(3),
  );
  await box.auto(["learn"]);
  expect((await box.route(HARD_PROMPT)).source).toBe("builtin");
});

test("feedback after a resumed turn is about the prompt that chose the model", async () => {
  const box = await sandbox();
  await box.wrapper(["-p", HARD_PROMPT]);
  await box.wrapper(["-p", "--continue", "yes, go ahead"]);
  await box.auto(["feedback", "under"]);
  expect(box.readLines(box.own("judge.log"))).toMatchObject([{ prompt_head: HARD_PROMPT }]);
});
