#!/usr/bin/env node
// Starts the wrapper from the build's bytecode, where that was made by this very Node.
import { existsSync, readFileSync } from "node:fs";
import { Script } from "node:vm";
import type * as Wrapper from "../cli/wrapper/wrap.ts";

const filename = `${import.meta.dirname}/wrapper.js`;
const bytecode = `${import.meta.dirname}/wrapper.${process.platform}-${process.arch}-${process.version}`;
const script = new Script(readFileSync(filename, "utf8"), {
  filename,
  cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
});
// A script restored from bytecode cannot call import() by itself.
const load = (path: string): Promise<unknown> => import(path);
const wrapper: typeof Wrapper = script.runInThisContext()(require, import.meta.dirname, load, {});

void wrapper.wrap(process.argv.slice(2));
