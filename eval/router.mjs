import { spawnSync } from "node:child_process";
import { devNull } from "node:os";
import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "..");

export const tierOf = (score) => (score >= 50 ? 2 : Number(score >= 40));

/** The built command. Your own settings apply. The cache and passing blocks do not, and Ollama is asked only if you say so. */
export function openRouter(flags, fail) {
  const env = {
    ROUTER_CLASSIFIER: "builtin",
    ...process.env,
    ROUTER_CACHE_TTL_SEC: "0",
    ROUTER_HEALTH_FILE: devNull,
  };
  const run = (args, input) => {
    const options = { input, env, encoding: "utf8", maxBuffer: 2 ** 30, stdio: ["pipe", "pipe", "inherit"] };
    const command = [join(ROOT, "dist/cursor-auto.js"), ...args, ...flags];
    const { status, stdout } = spawnSync(process.execPath, command, options);
    return status === 0 ? stdout : process.exit(status ?? 1);
  };
  const listed = JSON.parse(run(["models", "--json"]));
  const describe = (model) => {
    const { score, usd_per_task: usd } = listed.find(({ id }) => id === model) ?? {};
    if (!score || !usd)
      fail(`${model} has no published figures, so it has no tier; add them to figures.yaml`);
    return { model, score, tier: tierOf(score), usd };
  };
  const laddered = listed
    .filter(({ ladders, score, unusable }) => ladders.length > 0 && score && !unusable)
    .map(({ id }) => describe(id))
    .sort((a, b) => a.usd - b.usd);
  return {
    /** Cheapest first. */
    laddered,
    describe,
    everyday: describe(listed.find(({ everyday }) => everyday)?.id),
    frontier: laddered.find(({ tier }) => tier === 2) ?? laddered.at(-1),
    /** `mode` is `--batch` or `--chats`. */
    route(rows, mode) {
      const lines = rows.map(({ prompt, chat, turn, last_reply }) =>
        JSON.stringify({ prompt, chat, turn, last_reply }),
      );
      const routes = run(["route", mode], lines.join("\n"))
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      return routes.map(({ model, source, stance }) => ({ ...describe(model), source, stance }));
    },
  };
}
