#!/usr/bin/env node
import { wrap } from "../wrapper/wrap.ts";

void wrap(process.argv.slice(2));
