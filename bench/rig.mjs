import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "..");
export const dist = (name) => join(ROOT, "dist", name);

// Linux counts the parent's memory in a child's maxRSS, but not in its VmHWM.
const PROBE = `const fs = require("node:fs");
process.on("exit", () => fs.writeFileSync(__dirname + "/peak-kb", process.platform === "linux"
  ? /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]
  : String(process.resourceUsage().maxRSS)));`;

/** A temporary home with no Ollama. The environment is bare, since NODE_EXTRA_CA_CERTS slows every start. */
export async function rig() {
  const folder = mkdtempSync(join(tmpdir(), "cursor-auto-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    ROUTER_OLLAMA_URL: `http://127.0.0.1:${server.address().port}`,
    CURSOR_AGENT_BIN: join(ROOT, "test/support/fake-agent.mjs"),
  };
  server.close();
  const tools = {
    folder,
    env,
    write(name, content) {
      const file = join(folder, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content, { mode: 0o755 });
      return file;
    },
    /** The wall time of a program in milliseconds. A failure ends the benchmark. */
    time(file, args, options = {}) {
      const start = performance.now();
      const { status, stderr } = spawnSync(file, args, {
        cwd: folder,
        maxBuffer: 2 ** 28,
        ...options,
        env: { ...env, ...options.env },
      });
      if (status !== 0) throw new Error(`${args.join(" ")} ended with ${status}: ${stderr}`);
      return performance.now() - start;
    },
    /** The wall time of a Node script, and its peak memory in MB. */
    weigh(args, options) {
      const took = tools.time(
        process.execPath,
        ["--require", tools.write("probe.cjs", PROBE), ...args],
        options,
      );
      return { took, megabytes: (readFileSync(join(folder, "peak-kb"), "utf8") * 1024) / 1e6 };
    },
  };
  return tools;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Medians of measurements taken in turn, so that a change in load hits them all alike. */
export function compare(rounds, ...measures) {
  const samples = Array.from({ length: rounds }, (_, round) => measures.map((measure) => measure(round)));
  return measures.map((_, index) => median(samples.map((sample) => sample[index])));
}

export function report(name, ratio, limit, detail) {
  const verdict = limit === undefined ? "" : `${ratio <= limit ? "within" : "OVER"} ${limit}`;
  console.log(`${name.padEnd(58)} ${ratio.toFixed(2).padStart(6)}  ${verdict.padEnd(12)} ${detail}`);
}

export const ms = (...times) => times.map((time) => `${time.toFixed(0)} ms`).join(" / ");
