import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { execa } from "execa";
import { ROOT } from "./sandbox.ts";

/** Unpacks the tarball where npm would, beside the dependencies that are already installed. */
export async function install(box) {
  // npm 10 runs `prepare` whatever it is told, which would rebuild dist under the other tests.
  const copy = join(box.root, "copy");
  cpSync(ROOT, copy, {
    recursive: true,
    filter: (path) => !/^(\.|node_modules|training)/.test(relative(ROOT, path)),
  });
  box.write(join(copy, "package.json"), { ...JSON.parse(box.read(join(ROOT, "package.json"))), scripts: {} });
  const { stdout } = await execa("npm", ["pack", "--json", copy], { cwd: box.root });
  await execa("tar", ["-xzf", JSON.parse(stdout)[0].filename], { cwd: box.root });
  symlinkSync(join(ROOT, "node_modules"), join(box.root, "node_modules"), "junction");
  const folder = join(box.root, "package");
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return {
    folder,
    run: (name, args, input) => box.exec(process.execPath, [join(folder, bin[name]), ...args], { input }),
  };
}
