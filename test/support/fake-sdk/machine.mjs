// A cloud agent's machine: it clones the repository, works, and pushes a branch, whoever is watching.
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { kept, readJson, writeJson } from "./service.mjs";
import { startTurn } from "./turn.mjs";

const agentId = process.argv[2];
const { text, model, mode, cloud } = readJson(kept(`${agentId}.json`));
const [{ url, startingRef }] = cloud.repos;
const cwd = kept(agentId);
const identity = ["-c", "user.name=Cursor Agent", "-c", "user.email=agent@example.com"];
const git = (...args) => execFileSync("git", ["-C", cwd, ...identity, ...args], { encoding: "utf8" });

execFileSync("git", ["clone", "--quiet", url, cwd]);
git("checkout", "--quiet", startingRef);
const flags = mode === "plan" ? ["--mode", "ask"] : ["--force"];
const turn = startTurn({ cwd, text, model, flags }, (message) =>
  appendFileSync(kept(`${agentId}.stream`), `${JSON.stringify(message)}\n`),
);
const watch = setInterval(() => readJson(kept(`${agentId}.cancel`)) && turn.cancel(), 20);
const result = await turn.result;
clearInterval(watch);

if (result.status === "finished" && git("status", "--porcelain")) {
  const branch = `cursor/${agentId}`;
  git("add", "--all");
  git("commit", "--quiet", "-m", "Do the task");
  git("push", "--quiet", "origin", `HEAD:refs/heads/${branch}`);
  const prUrl = cloud.autoCreatePR ? "https://example.com/pull/1" : undefined;
  result.git = { branches: [{ repoUrl: url, branch, prUrl }] };
}
writeJson(kept(`${agentId}.result`), result);
