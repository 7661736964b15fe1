#!/usr/bin/env node
import { runCursorAuto } from "../cli/cursor-auto.ts";

await runCursorAuto(process.argv.slice(2), async (openContext, warn) =>
  (await import("../mcp/server.ts")).serveMcp({ cwd: process.cwd(), openContext, warn }),
);
