import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { directAgents } from "./agent-director.ts";
import { FAKE_AGENT, ROOT } from "./paths.ts";

export { FAKE_AGENT, ROOT };
/** Captures and real prompts that the project may not hold. Tests that need them are skipped without. */
export const SHARED_DATA = resolve(ROOT, "../shared/data");
export const HAS_SHARED_DATA = existsSync(SHARED_DATA);
export const POSIX = process.platform !== "win32";

const { bin } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
export const commandPath = (name) => resolve(ROOT, bin[name] ?? name);

export async function closedPortUrl() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return `http://127.0.0.1:${port}`;
}

/** A temporary home and project, a directed fake agent, and no Ollama. All of it ends with the test. */
export async function sandbox(extraEnv = {}) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "cursor-auto-")));
  const [home, cwd, routerHome] = ["home", "prøject dir", "router"].map((name) => join(root, name));
  for (const folder of [home, cwd]) mkdirSync(folder);
  const agent = await directAgents();
  const children = [];
  const env = {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    SystemRoot: process.env.SystemRoot,
    HOME: home,
    USERPROFILE: home,
    GIT_CONFIG_NOSYSTEM: "1",
    ROUTER_HOME: routerHome,
    ROUTER_OLLAMA_URL: await closedPortUrl(),
    CURSOR_AGENT_BIN: FAKE_AGENT,
    FAKE_AGENT_PORT: String(agent.port),
    ...extraEnv,
  };
  onTestFinished(() => {
    for (const child of children) child.kill("SIGKILL");
    agent.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 10 });
  });

  /** What starts the commands. A test may name another Node, or a program to start everything through. */
  const launch = { node: process.execPath, prefix: [] };
  const exec = (file, args, options = {}) => {
    const stdin = options.input === undefined ? "ignore" : "pipe";
    const settings = {
      cwd,
      stdin,
      reject: false,
      extendEnv: false,
      ...options,
      env: { ...env, ...options.env },
    };
    const [first, ...rest] = [...launch.prefix, file, ...args];
    children.push(execa(first, rest, settings));
    return children.at(-1);
  };
  const run = (command, args, options) => exec(launch.node, [commandPath(command), ...args], options);
  const read = (path) => readFileSync(resolve(cwd, path), "utf8");

  return {
    root,
    home,
    cwd,
    env,
    agent,
    launch,
    exec,
    run,
    read,
    wrapper: (args, options) => run("cursor-auto-router", args, options),
    plan: (args, options) => run("cursor-auto-plan", args, options),
    auto: (args, options) => run("cursor-auto", args, options),
    /** The `--json` route of a prompt, with what was said on stderr. */
    async route(prompt, routeEnv = {}, flags = []) {
      const args = ["route", "--json", ...flags];
      const { stdout, stderr } = await run("cursor-auto", args, { input: prompt, env: routeEnv });
      return { ...JSON.parse(stdout || "{}"), stderr };
    },
    /** A path in ROUTER_HOME. */
    own: (name) => join(routerHome, name),
    exists: (path) => existsSync(resolve(cwd, path)),
    readLines: (path) =>
      read(path)
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    /** Writes text, bytes or JSON, relative to the project, and returns the full path. */
    write(path, content, mode) {
      const file = resolve(cwd, path);
      mkdirSync(dirname(file), { recursive: true });
      const data =
        typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2);
      writeFileSync(file, data, { mode });
      return file;
    },
  };
}
