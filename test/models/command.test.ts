import { statSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { figures, HARD_PROMPT, PACKAGED, tier } from "../support/models.ts";
import { sandbox } from "../support/sandbox.ts";

const json = async (run) => JSON.parse((await run).stdout);

test("every listed model is on a ladder, or says why not", async () => {
  const box = await sandbox();
  const rows = Object.fromEntries((await json(box.auto(["models", "--json"]))).map((row) => [row.id, row]));
  expect(
    Object.values(rows).filter((row) => Boolean(row.ladders.length) !== Boolean(row.why_on_no_ladder)),
  ).toHaveLength(270);
  expect(rows["gpt-5.2"].why_on_no_ladder).toBe("no figures");
  const winner = rows[rows["claude-opus-5-thinking-max"].why_on_no_ladder.replace("beaten by ", "")];
  expect([winner.score >= 46.6, winner.usd_per_task < 11.95]).toEqual([true, true]);
  expect((await box.auto(["models"])).stdout).toMatch(
    /\ncomposer-2\.5 +27\.7 +\$0\.68 +\$0\.50 +\$2\.50 +cursor +1\.00 +on the ladders of 5 buckets/,
  );
});

test("a refresh keeps a handmade catalogue aside, and never stores an empty one", async () => {
  const box = await sandbox();
  const file = box.write(box.own("cursor-models.tsv"), "mine\tMine\n");
  for (const env of [
    { FAKE_AGENT_CATALOGUE: box.write("empty", "") },
    { FAKE_AGENT_LOGGED_OUT: "1" },
    { FAKE_AGENT_CATALOGUE: box.write("junk", "Error\tno server") },
  ]) {
    expect(await box.auto(["models", "--refresh"], { env })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("stays as it is"),
    });
    expect(box.read(file)).toBe("mine\tMine\n");
  }
  expect(await json(box.auto(["models", "--refresh", "--json"]))).toHaveLength(270);
  expect([box.read(`${file}.bak`), (await box.auto(["validate"])).exitCode]).toEqual(["mine\tMine\n", 0]);
});

test("models are listed in an untrusted folder, with no prompt run", async () => {
  const box = await sandbox({ FAKE_AGENT_UNTRUSTED: "1" });
  box.env.FAKE_AGENT_CATALOGUE = box.write("listed.tsv", "auto\tAuto\nnew-1\tNew\n");
  expect((await json(box.auto(["models", "--refresh", "--json"]))).map(({ id }) => id).sort()).toEqual([
    "auto",
    "new-1",
  ]);
  expect([box.agent.calls, box.exists(`${box.home}/.cursor`)]).toEqual([[], false]);
});

test("the agent's listing, saved as it is, serves as the catalogue", async () => {
  const box = await sandbox();
  box.write(box.own("cursor-models.tsv"), (await box.wrapper(["--list-models"])).stdout);
  expect(await box.auto(["validate"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("catalogue=270 ids"),
  });
  expect(tier((await box.route(HARD_PROMPT)).model)).toBe(2);
});

test("only a refreshed catalogue is renewed, after a week and once a day", async () => {
  const box = await sandbox();
  const [file, tried] = [box.own("cursor-models.tsv"), box.own(".cache/catalogue-renewal")];
  const age = (days) => utimesSync(file, new Date(), new Date(Date.now() - days * 86_400_000));
  box.write(file, "auto\tAuto\n");
  age(30);
  await box.wrapper(["-p", "hi"]);
  await box.auto(["models", "--refresh"]);
  age(6);
  await box.wrapper(["-p", "hi"]);
  expect(box.exists(tried)).toBe(false);
  age(8);
  await box.route("hi", { FAKE_AGENT_CATALOGUE: box.write("new.tsv", "auto\tAuto\nnew-1\tNew\n") });
  await expect.poll(() => box.read(file), { timeout: 60_000 }).toContain("new-1");
  const { mtimeMs } = statSync(tried);
  age(8);
  await box.route("hi");
  expect(statSync(tried).mtimeMs).toBe(mtimeMs);
});

test("suggested ladders are a valid models.yaml that uses a newly listed model", async () => {
  const box = await sandbox();
  box.write(
    box.own("cursor-models.tsv"),
    ["composer-2.5", "grok-4.7-high", "gemini-4-carbon-medium", "mystery-1"].join("\n"),
  );
  const { stdout } = await box.auto(["models", "--suggest"]);
  expect(stdout).toMatch(/no published score:\n# +mystery-1$/);
  box.write(box.own("models.yaml"), stdout);
  expect((await box.auto(["validate"])).exitCode).toBe(0);
  expect([(await box.route("hello")).model, (await box.route(HARD_PROMPT)).model]).toEqual([
    "composer-2.5",
    "gemini-4-carbon-medium",
  ]);
});

test("suggested ladders pick best buys, and hold a second vendor at the frontier", async () => {
  const box = await sandbox();
  const { buckets } = await json(box.auto(["models", "--suggest", "--json"]));
  box.write(box.own("models.yaml"), (await box.auto(["models", "--suggest"])).stdout);
  const { rungs } = await json(box.auto(["validate", "--json"]));
  for (const labels of ["quick_qa", "coding_medium", "coding_medium/high", "coding_medium/max"]) {
    const { model } = await json(box.auto(["score", labels, "--json"]));
    expect(rungs.find(({ id }) => id === model).role).toBe("best buy");
    expect(figures(model).score).toBeGreaterThan(25);
  }
  const frontier = buckets.find(({ name }) => name === "coding_medium").ladder.filter((id) => tier(id) === 2);
  expect(new Set(frontier.map((id) => figures(id).vendor)).size).toBe(2);
});

test("profiles lean cheap or strong, or stay in Cursor's pool", async () => {
  const box = await sandbox();
  const pick = async (ROUTER_PROFILE, labels) =>
    (await json(box.auto(["score", labels, "--json"], { env: { ROUTER_PROFILE } }))).model;
  expect(
    [await pick("cheap", "coding_medium/high"), await pick("balanced", "coding_medium/high")].map(tier),
  ).toEqual([1, 2]);
  expect([await pick("balanced", "coding_medium"), await pick("BEST", "coding_medium")].map(tier)).toEqual([
    1, 2,
  ]);
  expect(figures(await pick("included", "coding_extreme")).pool).toBe("cursor");
});

test("globs allow and deny, and a model that keeps data must be allowed", async () => {
  const box = await sandbox();
  expect((await box.route(HARD_PROMPT, { ROUTER_DENY: "claude-*, gemini-?-*" })).model).not.toMatch(
    /claude|gemini/,
  );
  expect((await box.route("hello", { ROUTER_ALLOW: "grok-*", ROUTER_DENY: "*-low*" })).model).toBe(
    "grok-4.7-medium",
  );
  box.write(box.own("models.yaml"), "buckets:\n  - name: all\n    ladder: [claude-fable-5-1-max]\n");
  expect(PACKAGED.catalogue[(await box.route("hello")).model]).not.toContain("NO ZDR");
  expect((await box.route("hello", { ROUTER_ALLOW: "*" })).model).toBe("claude-fable-5-1-max");
});
