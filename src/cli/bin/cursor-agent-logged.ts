#!/usr/bin/env node
import { runLogged } from "../traffic/run-logged.ts";

process.exitCode = await runLogged(process.argv.slice(2));
