#!/usr/bin/env node
// The real opencode in the place of `cursor-agent acp`. It calls a model mock/NAME, where Cursor would say NAME[].
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const agent = spawn(process.env.OPENCODE_BIN, ["acp", "--hostname", "127.0.0.1"], {
  stdio: ["pipe", "pipe", "inherit"],
});
const rename = (input, output, from, to) =>
  createInterface({ input }).on("line", (line) => output.write(`${line.replace(from, to)}\n`));
rename(process.stdin, agent.stdin, /"([\w.-]+)\[\]"/g, '"mock/$1"').on("close", () => agent.stdin.end());
rename(agent.stdout, process.stdout, /"mock\/([\w.-]+)"/g, '"$1[]"');
agent.on("exit", (code) => process.exit(code ?? 1));
