import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { executablesNamed } from "../../src/system/program.ts";
import { ROOT, sandbox } from "./sandbox.ts";

const TOOLS = join(ROOT, ".ci/tools");
const WHEELS = join(TOOLS, "wheels");
const PATH = [dirname(process.execPath), join(TOOLS, "pnpm/node_modules/.bin"), process.env.PATH].join(
  delimiter,
);

const isPresent = (tool) =>
  tool === "setuptools" ? existsSync(WHEELS) : [...executablesNamed(tool, { PATH })].length > 0;

/** A sandbox in which these tools work offline. Without one of them the test is skipped, and says so. */
export async function sandboxWith({ skip, task }, ...tools) {
  const missing = tools.find((tool) => !isPresent(tool));
  if (missing) {
    const reason = `${missing} is missing; .ci/run installs it`;
    if (process.env.REQUIRE_TOOLS) throw new Error(`REQUIRE_TOOLS is set, but ${reason}`);
    console.warn(`Skipped: "${task.name}", since ${reason}.`);
    skip(reason);
  }
  return sandbox({
    PATH,
    npm_config_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    PIP_NO_INDEX: "1",
    PIP_FIND_LINKS: WHEELS,
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    CARGO_NET_OFFLINE: "true",
    // rustup would look for its toolchains in the temporary home.
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    RUSTUP_AUTO_INSTALL: "0",
  });
}
