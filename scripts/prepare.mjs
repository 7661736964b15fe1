// npm runs this without the development packages when it installs a clone or a git URL globally.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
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

// For a git URL, npm then links its temporary clone into the global folder, and unpacks through that link.
const {
  npm_config_global,
  npm_config_global_prefix,
  npm_package_name,
  _PACOTE_NO_PREPARE_: fromGit,
} = process.env;
if (fromGit && npm_config_global === "true") {
  const link = join(
    npm_config_global_prefix,
    process.platform === "win32" ? "" : "lib",
    "node_modules",
    npm_package_name,
  );
  if (existsSync(link) && realpathSync(link) === realpathSync(root)) {
    unlinkSync(link);
    mkdirSync(link);
  }
}
