import { serveAttempt } from "../agent/sdk/worker.ts";

await serveAttempt({
  input: process.stdin,
  env: process.env,
  write: (text) => new Promise((written) => process.stdout.write(text, () => written())),
  onOrphaned: () => process.exit(1),
});
// The SDK keeps connections and timers open.
process.exit(0);
