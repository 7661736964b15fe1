import { createRequire } from "node:module";
import { join } from "node:path";
import * as z from "zod";
import { readJsonFile } from "../../system/json.ts";
import { InputError } from "../../system/problem.ts";

export type Sdk = typeof import("@cursor/sdk");

const NAME = "@cursor/sdk";
/** Older releases pass over options that they do not know, such as the tools of a read-only role. */
const VERSION = "1.5.3";
const INSTALL = `run \`npm install --global ${NAME}@${VERSION}\` (without --global if cursor-auto-model is in your project)`;

const manifestSchema = z.object({
  version: z.literal(VERSION),
  engines: z.object({ node: z.string() }),
  exports: z.object({ ".": z.object({ import: z.string() }) }),
});

/** The file to load, as Node would find the package from the first of these folders that has it. */
export function findSdk(folders: string[]): string {
  const found = folders
    .flatMap((folder) => createRequire(join(folder, "package.json")).resolve.paths(NAME) ?? [])
    .map((modules) => join(modules, NAME))
    .map((folder) => ({ folder, stored: readJsonFile(join(folder, "package.json")) }))
    .filter(({ stored }) => stored);
  for (const { folder, stored } of found) {
    const manifest = manifestSchema.safeParse(stored).data;
    if (!manifest) continue;
    const least = /[\d.]+/.exec(manifest.engines.node)?.[0] ?? "0";
    if (process.versions.node.localeCompare(least, "en", { numeric: true }) >= 0)
      return join(folder, manifest.exports["."].import);
    throw new InputError(
      `${NAME} needs Node ${least} or later, and this is ${process.version}; install a later Node, or use --transport print`,
    );
  }
  const [other] = found;
  const fault = other ? `${other.folder} is version ${other.stored?.version}` : "it is not installed";
  throw new InputError(
    `this transport needs ${NAME} ${VERSION} and Node 22.13 or later, and ${fault}; ${INSTALL}`,
  );
}
