import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./sandbox.ts";

/** Installs the stand-in above the project, where Node looks for packages and git does not. */
export function installSdk(box) {
  // One beside the product would be preferred, and would talk to Cursor.
  if (existsSync(join(ROOT, "node_modules/@cursor/sdk")))
    throw new Error("uninstall @cursor/sdk to run this");
  const [scope, service] = [join(box.root, "node_modules/@cursor"), join(box.root, "cursor")];
  for (const folder of [scope, service]) mkdirSync(folder, { recursive: true });
  symlinkSync(join(ROOT, "test/support/fake-sdk"), join(scope, "sdk"));
  box.env.FAKE_SDK_DIR = service;
  const log = box.write(join(service, "calls.jsonl"), "");
  return {
    calls: (name) => box.readLines(log).filter(({ call }) => call === name),
    /** The next calls of this name throw these errors. A null lets one through. */
    fail: (name, ...errors) => box.write(join(service, `${name}.faults`), errors),
  };
}
