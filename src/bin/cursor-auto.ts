#!/usr/bin/env node
import type * as Commands from "./commands.ts";
import { loadScript } from "./load-script.ts";

void loadScript<typeof Commands>("commands").cursorAuto(process.argv.slice(2));
