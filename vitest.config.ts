import { existsSync } from "node:fs";
import { defineConfig } from "vitest/config";

if (!existsSync(new URL("../shared/data", import.meta.url))) {
  console.warn("Skipped: the checks against captures and real prompts, since ../shared/data is not there.");
}

export default defineConfig({
  // The build sets these for dist/. Tests that load settings in process need them too.
  define: { BUILD_ID: JSON.stringify("test"), PACKAGE_VERSION: JSON.stringify("0.0.0") },
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // The limits only catch a hang: no test measures time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Tests share no state, and often wait for a command.
    isolate: false,
    maxWorkers: "150%",
    chaiConfig: { truncateThreshold: 600 },
  },
});
