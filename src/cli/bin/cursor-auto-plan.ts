#!/usr/bin/env node
import { runProgram } from "../command-line.ts";
import { planProgram } from "../cursor-auto-plan.ts";

const args = process.argv.slice(2);
await runProgram(planProgram(args), args);
