// Saves the bytecode that the commands compile in a few usual calls. All of it would take longer to load than to compile.
// The build runs this in an empty folder, which is also its home.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";

const [file, bytecode] = process.argv.slice(2);
const script = new Script(readFileSync(file, "utf8"));
const { cursorAuto, cursorAutoPlan } = script.runInThisContext()(
  createRequire(file),
  dirname(file),
  undefined,
  {},
);

writeFileSync("plan.yaml", "tasks:\n  - { description: add a flag, writes: [src/*.ts] }\n");
await cursorAuto(["route", "--explain", "add a flag"]);
await cursorAuto(["init"]);
await cursorAuto(["validate"]);
await cursorAutoPlan(["--exec", "--dry-run", "--plan-file", "plan.yaml"]);
writeFileSync(bytecode, script.createCachedData());
