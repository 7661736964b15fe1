#!/usr/bin/env node
import { runProgram } from "../cli/command-line.ts";
import { planProgram } from "../cli/cursor-auto-plan.ts";

const args = process.argv.slice(2);
await runProgram(planProgram(args), args);
