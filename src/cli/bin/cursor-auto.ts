#!/usr/bin/env node
import { runCursorAuto } from "../cursor-auto.ts";

await runCursorAuto(process.argv.slice(2));
