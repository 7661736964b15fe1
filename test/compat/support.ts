import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT, sandbox } from "../support/sandbox.ts";

export const fixture = (path) => join(ROOT, "test/fixtures", path);

/** A sandbox with a copy of the fixture's home as ROUTER_HOME, and of its runs in the project. */
export async function sandboxFrom(name, env = {}) {
  const box = await sandbox({ FAKE_AGENT_CATALOGUE: fixture(`${name}/home/cursor-models.tsv`), ...env });
  cpSync(fixture(`${name}/home`), box.env.ROUTER_HOME, { recursive: true });
  cpSync(fixture(`${name}/runs`), join(box.cwd, ".cursor-auto-plan"), { recursive: true });
  return box;
}

export const jsonOf = async (command) => JSON.parse((await command).stdout);
export const counts = (shares) => Object.fromEntries(shares.map(({ name, count }) => [name, count]));
