// Builds the package. The rest makes `npm install --global` work from a clone or a git URL, where
// npm leaves the development packages out.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join, resolve } from "node:path";

const { env } = process;
const root = resolve(import.meta.dirname, "..");
const globalFromGit = env.npm_config_global === "true" && basename(root).startsWith("git-clone");

// npm first runs this twice at once, from an install within the install, and then again to pack.
if (globalFromGit && env._PACOTE_NO_PREPARE_) process.exit(0);

if (!existsSync(join(root, "node_modules", "esbuild"))) {
  const local = [
    "--include=dev",
    "--ignore-scripts",
    "--global=false",
    "--location=project",
    `--prefix=${root}`,
  ];
  execFileSync(process.execPath, [env.npm_execpath, "ci", ...local], {
    stdio: ["ignore", "ignore", "inherit"],
  });
}
await import("./build.mjs");

// That inner install has linked the temporary clone into the global folder, and npm would unpack through the link.
if (globalFromGit) {
  const link = join(
    env.npm_config_global_prefix,
    process.platform === "win32" ? "" : "lib",
    "node_modules",
    env.npm_package_name,
  );
  if (existsSync(link) && realpathSync(link) === realpathSync(root)) {
    unlinkSync(link);
    mkdirSync(link);
  }
}
