import { existsSync, readFileSync } from "node:fs";
import { Script } from "node:vm";

/** Runs one of the build's scripts, from its bytecode if this very Node made that, and gives its exports. */
export function loadScript<Exports>(name: "wrapper" | "commands"): Exports {
  const path = `${import.meta.dirname}/${name}`;
  const bytecode = `${path}.${process.platform}-${process.arch}-${process.version}`;
  const script = new Script(readFileSync(`${path}.js`, "utf8"), {
    filename: `${path}.js`,
    cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
  });
  // A script restored from bytecode cannot call import() by itself.
  const load = (specifier: string): Promise<unknown> => import(specifier);
  return script.runInThisContext()(require, import.meta.dirname, load, {});
}
