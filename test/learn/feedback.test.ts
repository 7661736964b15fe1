import { expect, test } from "vitest";
import { figures } from "../support/models.ts";
import { sandbox } from "../support/sandbox.ts";
import { learningBox, PROMPT } from "./support.ts";

async function correct(box, prompt, ...opinion) {
  await box.auto(["feedback", ...opinion]);
  await box.auto(["learn"]);
  return box.route(prompt);
}

test("moves the effort, then the bucket, ahead of the fast path, and back again", async () => {
  const box = await sandbox({ ROUTER_MEMORY: "1" });
  const prompt = "fix the typo in README.md";
  const routes = [await box.route(prompt)];
  for (const verdict of ["under", "under", "under", "over"]) routes.push(await correct(box, prompt, verdict));
  expect(routes.map(({ source }) => source)).toEqual(["fastpath", "memory", "memory", "memory", "memory"]);
  expect(routes.map(({ bucket }) => bucket === routes[0].bucket).slice(1, 4)).toEqual([true, true, false]);
  const scores = routes.map(({ model }) => figures(model).score);
  expect(scores.slice(1).map((score, at) => Math.sign(score - scores[at]))).toEqual([1, 1, 1, -1]);
});

test.for([
  ["in Chinese", "修复登录页面的错误"],
  [
    "that is long and holds a secret",
    `use token=abc123secret and ${"tidy the handler, ".repeat(500)}password=abc123secret`,
  ],
])("corrects a prompt %s", async ([, prompt]) => {
  const box = await learningBox();
  await box.route(prompt);
  const route = await correct(box, prompt, "under", "--bucket", "hard", "--effort", "max");
  expect(route).toMatchObject({ source: "memory", model: "huge-1" });
  expect(box.readLines(box.own("router.log")).at(-1).memory).toBe(Object.keys(box.entries())[0]);
  expect(box.read(box.own("judge.log")) + box.read(box.own("memory.json"))).not.toContain("abc123secret");
});

test("says what is wrong", async () => {
  const box = await learningBox();
  const refusal = (text) => ({ exitCode: 2, stderr: expect.stringContaining(text) });
  expect(await box.auto(["feedback", "ok"])).toMatchObject(refusal("route a prompt first"));
  await box.route(PROMPT);
  box.log(['{"cut'], box.own("router.log"));
  expect(await box.auto(["feedback", "meh"])).toMatchObject(refusal("over, under, ok"));
  expect(await box.auto(["feedback", "under", "--bucket", "hadr"])).toMatchObject(refusal('"hard"'));
  expect((await box.auto(["feedback", "ok", "--judge-log-file", box.cwd])).exitCode).toBe(1);
  expect(box.verdicts()).toEqual([]);
});
