import { build } from "esbuild";
import { FAKE_AGENT, ROOT } from "./paths.ts";

/** The suite starts the fake agent thousands of times, and as one CommonJS file it starts in half the time. */
export default () =>
  build({
    absWorkingDir: ROOT,
    entryPoints: ["test/support/fake-agent.mjs"],
    outfile: FAKE_AGENT,
    bundle: true,
    minify: true,
    platform: "node",
    define: { "import.meta.dirname": JSON.stringify(import.meta.dirname) },
  }).then(() => {});
