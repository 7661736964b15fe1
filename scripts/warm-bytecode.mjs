// Saves the bytecode that a script compiles in a few usual calls. All of it would take longer to load than to compile.
// The build runs this in an empty folder, which is also its home.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { Script } from "node:vm";

const CALLS = {
  async wrapper({ wrap }) {
    await wrap(["-p", "fix the typo"]);
    await wrap([
      "-p",
      "--output-format",
      "stream-json",
      "Add a flag to cli.ts.\nKeep the tests as they are.",
    ]);
    await wrap(["-p", "--continue", "it still fails"]);
  },
  async commands({ cursorAuto, cursorAutoPlan }) {
    writeFileSync("plan.yaml", "tasks:\n  - { description: add a flag, writes: [src/*.ts] }\n");
    await cursorAuto(["route", "--explain", "add a flag"]);
    await cursorAuto(["init"]);
    await cursorAuto(["validate"]);
    await cursorAutoPlan(["--exec", "--dry-run", "--plan-file", "plan.yaml"]);
  },
};

const file = `${process.argv[2]}.js`;
writeFileSync("agent.cjs", `#!${process.execPath}\nconsole.log('{"type":"result","result":"done"}')`, {
  mode: 0o755,
});
Object.assign(process.env, { ROUTER_CLASSIFIER: "builtin", CURSOR_AGENT_BIN: resolve("agent.cjs") });
const script = new Script(readFileSync(file, "utf8"));
await CALLS[basename(file, ".js")](
  script.runInThisContext()(createRequire(file), dirname(file), undefined, {}),
);
writeFileSync(
  `${process.argv[2]}.${process.platform}-${process.arch}-${process.version}`,
  script.createCachedData(),
);
