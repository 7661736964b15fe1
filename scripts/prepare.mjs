// npm runs this without the development packages when it installs a clone or a git URL globally.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const root = resolve(import.meta.dirname, "..");
if (!existsSync(join(root, "node_modules", "esbuild"))) {
  const local = ["--global=false", "--location=project", `--prefix=${root}`];
  execFileSync(
    process.execPath,
    [process.env.npm_execpath, "ci", "--include=dev", "--ignore-scripts", ...local],
    {
      stdio: ["ignore", "ignore", "inherit"],
    },
  );
}
await import("./build.mjs");
