#!/usr/bin/env node
import { runLogged } from "../cli/traffic/run-logged.ts";

process.exitCode = await runLogged(process.argv.slice(2));
