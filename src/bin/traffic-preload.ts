// Given to `node --require`. The agent's commands inherit it, and may run a Node too old for it.
import type * as Preload from "../cli/traffic/preload.ts";

const LOADED = Symbol.for("cursor-auto.traffic");

try {
  if (!(LOADED in globalThis)) {
    Object.defineProperty(globalThis, LOADED, { value: true });
    // Not an import, which would load outside this `try`.
    (require("../cli/traffic/preload.ts") as typeof Preload).startLogging();
  }
} catch {
  // That process goes unlogged, and otherwise as it would have.
}
