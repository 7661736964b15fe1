// Finds and loads the real package as the product does. It calls nothing that reaches Cursor.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findSdk, loadSdk } from "../../src/agent/sdk/package.ts";

const { Agent, Cursor, JsonlLocalAgentStore } = await loadSdk(
  findSdk([join(import.meta.dirname, "../tools/sdk")]),
);
for (const name of ["create", "resume", "listRuns", "getRun", "cancelRun", "getUsage"])
  assert.equal(typeof Agent[name], "function", name);
assert.equal(typeof Cursor.models.list, "function");

// Escalation moves an agent's record to the next attempt's worktree.
const folder = mkdtempSync(join(tmpdir(), "cursor-auto-sdk-"));
const { agents } = new JsonlLocalAgentStore(join(folder, "agents", "task"));
const agent = await agents.create({
  agent: { agentId: "a", cwd: "/first", status: "idle", createdAt: 1, updatedAt: 1 },
});
await agents.update({ agent: { ...agent, cwd: "/second" } });
assert.equal((await agents.get({ agentId: "a" })).cwd, "/second");
rmSync(folder, { recursive: true });
console.log(`@cursor/sdk loads on Node ${process.version}`);
