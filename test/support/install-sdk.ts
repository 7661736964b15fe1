import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { CLOUD_KEY, serveCloud } from "./cloud-service.ts";
import { HAS_NAMESPACES, isolate } from "./namespace.ts";
import { ROOT } from "./sandbox.ts";

const REAL_SDK = join(ROOT, ".ci/tools/sdk/node_modules/@cursor/sdk");
const LATER_NODE = join(ROOT, ".ci/tools/node/bin/node");

/** Above the project, where Node looks for packages and git does not. */
function link(box, folder) {
  // One beside the product would be preferred, and would talk to Cursor.
  if (existsSync(join(ROOT, "node_modules/@cursor/sdk")))
    throw new Error("uninstall @cursor/sdk to run this");
  mkdirSync(join(box.root, "node_modules/@cursor"), { recursive: true });
  symlinkSync(folder, join(box.root, "node_modules/@cursor/sdk"));
}

/** Local agents speak a private protocol, so they have a stand-in. */
export function installFakeSdk(box) {
  link(box, join(ROOT, "test/support/fake-sdk"));
  box.env.FAKE_SDK_LOG = box.write("../sdk-calls.jsonl", "");
  return { calls: (name) => box.readLines(box.env.FAKE_SDK_LOG).filter(({ call }) => call === name) };
}

/** Says why not, and in CI fails. */
export function canRunRealSdk() {
  const lacking = !HAS_NAMESPACES
    ? "`unshare`, `nsenter` and `ip` cannot make a network namespace here"
    : ![REAL_SDK, LATER_NODE].every(existsSync) && "it is missing; .ci/run installs it";
  if (!lacking) return true;
  if (process.env.REQUIRE_TOOLS)
    throw new Error(`REQUIRE_TOOLS is set, but the real SDK cannot run: ${lacking}`);
  console.warn(`Skipped: the tests with the real @cursor/sdk, since ${lacking}.`);
  return false;
}

/** The real package, cut off from everything but our own cloud service, which this returns. */
export async function installRealSdk(box) {
  const cloud = await serveCloud(box);
  await isolate(box, [cloud.port]);
  link(box, REAL_SDK);
  box.launch.node = LATER_NODE;
  Object.assign(box.env, {
    CURSOR_BACKEND_URL: `http://127.0.0.1:${cloud.port}`,
    CURSOR_API_KEY: CLOUD_KEY,
    // Every attempt loads megabytes of it.
    NODE_COMPILE_CACHE: join(ROOT, "node_modules/.cache/sdk"),
  });
  return cloud;
}
