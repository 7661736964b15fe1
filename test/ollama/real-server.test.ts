import { describe, expect, test } from "vitest";
import { useSmallModels } from "../support/models.ts";
import { HAS_OLLAMA, realOllama } from "../support/real-ollama.ts";
import { sandbox } from "../support/sandbox.ts";
import { createTinyModel } from "../support/tiny-model.ts";

describe.runIf(HAS_OLLAMA)("the real Ollama server", () => {
  const server = realOllama();
  const loads = () => server.log.match(/msg="starting runner".*--model/g)?.length;

  test("is warmed by a first prompt, labels later ones, plans and judges, and loads the model once", async () => {
    const box = await sandbox(server.env);
    useSmallModels(box);
    expect(await box.route("first")).toMatchObject({
      source: "builtin",
      reason: expect.stringContaining("not loaded"),
    });
    await expect
      .poll(async () => (await (await fetch(`${server.url}/api/ps`)).json()).models, { timeout: 120_000 })
      .toHaveLength(1);
    expect((await box.route("second")).source).toBe("ollama");
    expect((await box.route("a long one ".repeat(20_000))).source).toBe("ollama");
    const env = {
      ROUTER_PLANNER_MODEL: "tiny",
      ROUTER_PLANNER_TIMEOUT_SEC: "150",
      ROUTER_JUDGE_MODEL: "tiny",
      ROUTER_JUDGE_TIMEOUT_SEC: "150",
    };
    await box.plan(["-p", "add a flag"], { env });
    const [{ problems }] = box.readLines(box.own("plan.log"));
    expect(problems.filter((problem) => problem.includes("Ollama"))).toEqual([]);
    const input = JSON.stringify({ prompt: "second", picked: "small-1", parsed: { bucket: "edits" } });
    await box.auto(["route", "--judge-one"], { input, env });
    expect(box.readLines(box.own("judge.log"))).toMatchObject([{ err: null }]);
    expect(loads()).toBe(1);
  });

  test("routes a prompt through the wrapper with the packaged buckets", async () => {
    const box = await sandbox({ ...server.env, ROUTER_CLASSIFIER: "ollama" });
    const { stderr } = await box.wrapper(["--explain", "-p", "add a retry to the client"]);
    expect(stderr).toMatch(new RegExp(`picked ${box.agent.calls[0].model} .*\\(ollama\\)`));
  });

  test("holds a thinking model to the schema", async () => {
    await createTinyModel(server.url, "thinker", { parser: "qwen3.5", renderer: "qwen3.5" });
    const box = await sandbox({ ...server.env, ROUTER_CLASSIFIER: "ollama", ROUTER_OLLAMA_MODEL: "thinker" });
    useSmallModels(box);
    expect((await box.route("tidy up")).source).toBe("ollama");
  });

  test.for([[[]], [["--no-roles"]]])("takes the plan's schema %j, and lives", async ([flags]) => {
    const box = await sandbox({
      ...server.env,
      ROUTER_PLANNER_MODEL: "tiny",
      ROUTER_PLANNER_TIMEOUT_SEC: "150",
    });
    useSmallModels(box);
    const { stdout } = await box.plan(["--json", "-p", "add a flag", ...flags]);
    expect(JSON.parse(stdout).tasks.length).toBeGreaterThan(0);
    // Random weights may ramble past the limit or make a cycle, but the server must not object.
    const [{ problems }] = box.readLines(box.own("plan.log"));
    expect(problems.filter((problem) => problem.includes("Ollama"))).toEqual([]);
    expect((await fetch(`${server.url}/api/version`)).ok).toBe(true);
  });

  test("uses a model as the user has loaded and pinned it, under a copy's name too", async () => {
    const post = (path, body) =>
      fetch(`${server.url}/api/${path}`, { method: "POST", body: JSON.stringify(body) });
    const running = async () =>
      (await (await fetch(`${server.url}/api/ps`)).json()).models.find(({ name }) => name === "tiny:latest");
    await post("copy", { source: "tiny", destination: "twin" });
    await (await post("generate", { model: "tiny", keep_alive: -1, options: { num_ctx: 3072 } })).text();
    const before = loads();
    const box = await sandbox(server.env);
    useSmallModels(box);
    expect((await box.route("tidy up")).source).toBe("ollama");
    expect((await box.route("tidy up", { ROUTER_OLLAMA_MODEL: "twin" })).source).toBe("ollama");
    const { context_length, expires_at } = await running();
    expect([loads(), context_length, new Date(expires_at).getFullYear() > 2200]).toEqual([
      before,
      3072,
      true,
    ]);
  });

  test("names a model that it lacks", async () => {
    const box = await sandbox({ ...server.env, ROUTER_CLASSIFIER: "ollama", ROUTER_OLLAMA_MODEL: "absent" });
    expect(await box.route("tidy up")).toMatchObject({
      source: "builtin",
      stderr: expect.stringContaining("ollama pull absent"),
    });
  });
});
