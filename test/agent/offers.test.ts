import { expect, test } from "vitest";
import { loadContext } from "../../src/app/context.ts";
import { agentAuthor } from "../../src/plan/authors.ts";
import { sandbox } from "../support/sandbox.ts";

test("the planner starts on a model that its transport offers, even one with no published score", async () => {
  const { cwd, env } = await sandbox();
  const app = { ...(await loadContext({ cwd, env, flags: {} }, () => {})), startJob() {} };
  const transport = {
    offers: async () => (id) => id === "gpt-5.5-medium",
    run: async ({ model }) => ({ answer: model }),
  };
  const author = agentAuthor(app, transport, "fix the typo", [], new AbortController().signal);
  expect(await author.ask({ system: "", prompt: "" })).toEqual({ text: "gpt-5.5-medium" });
});
