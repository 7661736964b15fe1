import { join } from "node:path";
import { expect, test } from "vitest";
import { answer, mockOllama } from "../support/mock-ollama.ts";
import { EVERYDAY, figures } from "../support/models.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";

const evaluate = (box, ...args) => box.exec(process.execPath, [join(ROOT, "eval/main.mjs"), ...args]);

test("scores any stage by the tier of the picked model, beside the baselines", async () => {
  const ollama = await mockOllama(({ prompt }) =>
    answer({ bucket: prompt.includes("up") ? "coding_extreme" : "trivial_chat" }),
  );
  const box = await sandbox({ ROUTER_OLLAMA_URL: ollama.url });
  const rows = [
    ["up", 2],
    ["down", 2],
    ["down 下一个", 0],
    ["down", 0],
  ].map(([prompt, tier]) => JSON.stringify({ prompt, tier }));
  const file = box.write("rows.jsonl", rows.join("\n"));
  const figures = JSON.parse((await evaluate(box, file, "--json", "--classifier", "ollama")).stdout);
  expect(figures).toMatchObject({
    accuracy: 0.75,
    balanced: 0.75,
    hard_to_cheap: 0.5,
    confusion: [
      [2, 0, 0],
      [0, 0, 0],
      [1, 0, 1],
    ],
    by_language: [{ name: "Chinese", accuracy: 1 }, { prompts: 3 }],
    by_stage: [{ name: "ollama" }],
  });
  const [everyday, mix, , frontier] = figures.baselines;
  expect([figures, everyday, frontier].map(({ under_served }) => under_served)).toEqual([0.25, 0.5, 0]);
  expect(mix.usd_per_task).toBeCloseTo(figures.usd_per_task);
  expect(mix.under_served).toBeCloseTo(
    (0.5 * (frontier.usd_per_task - mix.usd_per_task)) / (frontier.usd_per_task - everyday.usd_per_task),
  );
  expect((await evaluate(box, file)).stdout).toMatch(/always everyday.*the mix.*builtin/s);
});

test("follows chats, weighs a turn by its work, and counts the complaints that it recognises", async () => {
  const box = await sandbox();
  const rows = [
    ["a", "add pagination to the orders endpoint", "new", 1],
    ["a", "it still fails with the same error", "fail", 1],
    ["a", "no, it is still broken", "fail", 2],
    ["b", "add pagination to the orders endpoint", "new", 0],
    ["b", "yes, go ahead", "fail", 2],
  ].map(([chat, prompt, stance, tier]) => JSON.stringify({ chat, prompt, stance, tier }));
  const { chats } = JSON.parse(
    (await evaluate(box, box.write("rows.jsonl", rows.join("\n")), "--json")).stdout,
  );
  expect(chats).toMatchObject({
    chats: 2,
    under_served: 0.2,
    complaints: { count: 3, recall: 2 / 3, precision: 1 },
  });
  expect(chats.baselines[0].usd_per_task).toBeCloseTo(
    (figures(EVERYDAY).usd * (1 + 1 + 1.8 + 0.4 + 1.8)) / 5,
  );
});

test("names the line of a row with no tier", async () => {
  const box = await sandbox();
  expect(await evaluate(box, box.write("rows.jsonl", '\n{"prompt":"x"}'))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("rows.jsonl:2:"),
  });
});
