import { stripVTControlCharacters } from "node:util";
import { expect } from "vitest";
import { quote } from "../../src/system/terminal-text.ts";
import { commandPath } from "./sandbox.ts";

/** The flags of `script` differ on other systems. */
export const HAS_TERMINAL = process.platform === "linux";

/** Runs a command on a real terminal. `piped` is its stdin, in place of the keyboard. */
export function onTerminal(box, name, args, { columns = 100, env = {}, piped = "" } = {}) {
  const command = [process.execPath, commandPath(name), ...args].map(quote).join(" ");
  const line = `stty cols ${columns} rows 24; ${piped ? `echo ${quote(piped)} |` : "exec"} ${command}`;
  const child = box.exec("script", ["-qec", line, "/dev/null"], {
    stdin: "pipe",
    env: { TERM: "xterm", ...env },
  });
  const decoder = new TextDecoder();
  let raw = "";
  child.stdout.on("data", (chunk) => {
    raw += decoder.decode(chunk, { stream: true });
  });
  const text = () => stripVTControlCharacters(raw).replaceAll("\r", "");
  return {
    raw: () => raw,
    /** All that was ever drawn, without colours and cursor moves. */
    text,
    shows: (pattern) => expect.poll(text, { timeout: 60_000 }).toMatch(pattern),
    type: (keys) => child.stdin.write(keys),
    exitCode: async () => (await child).exitCode,
  };
}
