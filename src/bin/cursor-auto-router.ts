#!/usr/bin/env node
import type * as Wrapper from "../cli/wrapper/wrap.ts";
import { loadScript } from "./load-script.ts";

void loadScript<typeof Wrapper>("wrapper").wrap(process.argv.slice(2));
