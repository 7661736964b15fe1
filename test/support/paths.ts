import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");
export const FAKE_AGENT = join(ROOT, "node_modules/.cache/fake-agent.cjs");
