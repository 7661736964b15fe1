import { describe, expect, test } from "vitest";
import { answer, mockOllama } from "../support/mock-ollama.ts";
import { runPlan, task } from "../support/plans.ts";
import { HAS_OLLAMA, realOllama } from "../support/real-ollama.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";
import { createTinyModel } from "../support/tiny-model.ts";
import { learningBox, PROMPT } from "./support.ts";

const UNDER = {
  verdict: "under",
  suggested_bucket: "hard",
  suggested_effort: "max",
  confidence: 0.7,
  notes: "",
};
const logged = (box, count) => expect.poll(() => box.verdicts(), { timeout: 150_000 }).toHaveLength(count);

test("cache hits are judged too, and what is learned beats the cache", async () => {
  const ollama = await mockOllama(({ format }) =>
    answer(format.properties?.verdict ? UNDER : { bucket: "edits" }),
  );
  const box = await learningBox({ ROUTER_OLLAMA_URL: ollama.url, ROUTER_JUDGE_SAMPLE: "1" });
  await box.auto(["route", "--batch"], { input: JSON.stringify({ prompt: PROMPT }) });
  for (let round = 0; round < 3; round++) expect((await box.route(PROMPT)).source).toBe("cache");
  await logged(box, 3);
  await box.learn();
  expect(await box.route(PROMPT, { ROUTER_JUDGE_SAMPLE: "0" })).toMatchObject({
    source: "memory",
    model: "huge-1",
  });
  expect(ollama.requests).toHaveLength(4);
  expect(ollama.requests[1].system).toContain("- hard: Difficult design work");
});

test("the wrapper ends before the judge answers, which sees how the run ended", async () => {
  let release = () => {};
  const released = new Promise((done) => {
    release = done;
  });
  const ollama = await mockOllama(() => released.then(() => answer(UNDER)));
  const box = await learningBox({ ROUTER_JUDGE_URL: ollama.url, ROUTER_JUDGE_SAMPLE: "1" });
  box.agent.script(() => [{ exit: 7 }]);
  expect((await box.wrapper(["-p", `${PROMPT} with token=abc123secret`])).exitCode).toBe(7);
  const { prompt } = await ollama.received(1);
  expect(prompt).toContain("failed with exit code 7");
  expect(prompt).not.toContain("abc123secret");
  release();
  await logged(box, 1);
});

test.for([["It looks fine to me."], [{ ...UNDER, suggested_bucket: "galaxy" }]])(
  "--judge-one logs %j as a fault",
  async ([reply]) => {
    const ollama = await mockOllama(() => answer(reply));
    const box = await learningBox({ ROUTER_JUDGE_URL: ollama.url });
    const input = JSON.stringify({
      prompt: PROMPT,
      picked: "small-1",
      parsed: { bucket: "edits" },
      reason: "",
    });
    expect(await box.auto(["route", "--judge-one"], { input })).toMatchObject({ exitCode: 0, stdout: "" });
    expect(box.verdicts()).toMatchObject([{ verdict: null, err: expect.stringContaining("schema") }]);
  },
);

test.runIf(POSIX)("a plan's checks give verdicts, but not on a pinned task", async () => {
  const box = await sandbox();
  const triesOf = (id) => box.agent.calls.filter((call) => call.task === id).length;
  box.agent.script(({ task: id }) => [
    { write: `${id}.txt`, content: id === "b" && triesOf(id) < 2 ? "wrong" : "right" },
  ]);
  const tasks = [task("a"), task("b", ["a"]), task("c", ["b"], { model: "gpt-5.2", pin: true })];
  await runPlan(box, tasks, ["--verify", 'grep -q right "$CURSOR_AUTO_TASK.txt"']);
  expect(box.readLines(box.own("judge.log"))).toMatchObject([
    { by: "check", prompt_head: "do a", verdict: { verdict: "ok" } },
    { picked: box.agent.calls[1].model, verdict: { verdict: "under", suggested_effort: "high" } },
  ]);
});

describe.runIf(HAS_OLLAMA)("the real Ollama server", () => {
  const server = realOllama();

  test("judges runs, whose verdicts change the route, and loads the model once", async () => {
    // The random weights of this seed ask for effort `high`, where those of `tiny` approve of everything.
    await createTinyModel(server.url, "critic", {}, 5);
    const box = await learningBox({
      ...server.env,
      ROUTER_CLASSIFIER: "builtin",
      ROUTER_OLLAMA_MODEL: "critic",
      ROUTER_JUDGE_MODEL: "critic",
      ROUTER_JUDGE_TIMEOUT_SEC: "150",
    });
    const before = await box.route(PROMPT);
    for (const round of [1, 2, 3]) {
      await box.auto(["route", PROMPT], { env: { ROUTER_JUDGE_SAMPLE: "1" } });
      await logged(box, round);
    }
    expect(await box.learn()).toMatchObject({ usable: 3, written: 1 });
    const after = await box.route(PROMPT);
    expect(after.source).toBe("memory");
    expect(after.model).not.toBe(before.model);
    expect((await box.route("something else", { ROUTER_CLASSIFIER: "ollama" })).source).toBe("ollama");
    expect(server.log.match(/msg="starting runner".*--model/g)).toHaveLength(1);
  });
});
