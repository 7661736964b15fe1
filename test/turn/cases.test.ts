import { describe, expect, test } from "vitest";
import { figures, tier } from "../support/models.ts";
import { sandbox } from "../support/sandbox.ts";

const ROLE = "You are a principal engineer. You own the architecture, every deploy and all async code.";

async function modelsFor(...prompts) {
  const input = prompts.map((prompt) => JSON.stringify({ prompt })).join("\n");
  const { stdout } = await (await sandbox()).auto(["route", "--batch"], { input });
  return stdout.split("\n").map((line) => JSON.parse(line).model);
}

// None of these prompts may be added to the training corpus.
describe("where other routers were reported to fail", () => {
  test.for([
    `${ROLE}\n\nhi`,
    "hello! think it through carefully, trade-offs please",
    "cap the nickname input at 30 characters",
    "fix typo",
  ])("%j gets a model of tier 0", async (prompt) => {
    expect((await modelsFor(prompt)).map(tier)).toEqual([0]);
  });

  test("a hard prompt with no stock phrase gets a model above tier 0", async () => {
    const [model] = await modelsFor("two customers sometimes get each other's invoices after a deploy");
    expect(tier(model)).toBeGreaterThan(0);
  });

  test("a Portuguese prompt gets the tier of its English twin", async () => {
    const [portuguese, english] = await modelsFor(
      "avalie as duas arquiteturas de fila e recomende uma, com riscos",
      "evaluate the two queue architectures and recommend one, with risks",
    );
    expect(tier(portuguese)).toBe(tier(english));
    expect(tier(english)).toBeGreaterThan(0);
  });

  test("coding from a picture gets a model that sees, above tier 0", async () => {
    const [model] = await modelsFor("build this landing page from mock.png");
    expect(figures(model).textOnly).toBeUndefined();
    expect(tier(model)).toBeGreaterThan(0);
  });
});
