import { join } from "node:path";
import { expect, test } from "vitest";
import { answer, mockOllama } from "../support/mock-ollama.ts";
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
  expect(figures.baselines.map(({ accuracy }) => accuracy)).toEqual([0.5, 0, 0.5, 0.5]);
  expect(figures.baselines[3].usd_per_task).toBe(figures.usd_per_task);
  expect((await evaluate(box, file)).stdout).toMatch(/always strongest.*Confusion.*builtin/s);
});

test("names the line of a row with no tier", async () => {
  const box = await sandbox();
  expect(await evaluate(box, box.write("rows.jsonl", '\n{"prompt":"x"}'))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("rows.jsonl:2:"),
  });
});
