import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { executablesNamed } from "../../src/system/program.ts";
import { closedPortUrl } from "./sandbox.ts";
import { createTinyModel } from "./tiny-model.ts";

const [ollama] = executablesNamed("ollama", process.env);

export const HAS_OLLAMA = ollama !== undefined;
if (!HAS_OLLAMA && process.env.REQUIRE_OLLAMA)
  throw new Error("REQUIRE_OLLAMA is set, but no ollama is on PATH");
if (!HAS_OLLAMA)
  console.warn("Skipped: the tests against a real Ollama server, since no `ollama` is on PATH.");

/** A real server of the suite's own, on loopback, that holds the model `tiny`. */
export function realOllama() {
  const server = { url: "", log: "", env: {} };
  const home = mkdtempSync(join(tmpdir(), "cursor-auto-ollama-"));
  let child = null;
  beforeAll(async () => {
    server.url = await closedPortUrl();
    const env = { PATH: process.env.PATH, HOME: home, OLLAMA_HOST: server.url, OLLAMA_NO_CLOUD: "1" };
    child = spawn(ollama, ["serve"], { env, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on("data", (chunk) => {
      server.log += chunk;
    });
    while (!server.log.includes("Listening on")) await once(child.stderr, "data");
    await createTinyModel(server.url, "tiny");
    server.env = { ROUTER_OLLAMA_URL: server.url, ROUTER_OLLAMA_MODEL: "tiny", ROUTER_TIMEOUT_SEC: "150" };
  });
  afterAll(async () => {
    if (child?.kill()) await once(child, "exit");
    rmSync(home, { recursive: true, force: true });
  });
  return server;
}
