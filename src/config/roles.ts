import { readdirSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import * as z from "zod";
import { EFFORTS, type Effort } from "../models/labels.ts";
import { type Bucket, bucketReplacing } from "../models/ladder.ts";
import { collecting, InputError, type Problem } from "../system/problem.ts";
import { statIfPresent } from "../system/text-file.ts";
import { SourceDocument, type SourceFile } from "./document.ts";
import { choice, fileHeader, optional, requiredText, trimmedText } from "./fields.ts";
import { limitReadOnly } from "./limits.ts";
import { findGitRoot, type Locations, upToGitRoot } from "./locations.ts";
import { requireBucket } from "./models-file.ts";
import { isPackaged, readSettingsText } from "./sources.ts";
import { onOff } from "./values.ts";

export interface Role {
  name: string;
  description: string;
  preferredBucket?: string;
  preferredEffort?: Effort;
  readOnly: boolean;
  preamble: string;
}

export const roleSchema = z.strictObject({
  ...fileHeader,
  name: optional(trimmedText),
  description: optional(trimmedText),
  preferred_bucket: optional(trimmedText),
  preferred_effort: optional(choice(EFFORTS)),
  read_only: optional(z.boolean()),
  system_prompt: requiredText,
});

/** Cursor's own keys for a subagent. Its `model` is left to the routing. */
const subagentSchema = z.object({
  name: optional(trimmedText),
  description: optional(trimmedText),
  readonly: optional(z.preprocess((given) => onOff.parse(String(given)) ?? given, z.boolean())),
});

type WrittenRole = Omit<Role, "readOnly"> & { readOnly?: boolean };

/** A faulty file is reported and left out. Of two roles with one name, the later wins. */
export function readRoles(
  { roleFolders, project, own, named, home }: Locations,
  buckets: Bucket[],
  cwd: string,
): { roles: Role[]; problems: Problem[] } {
  const roles = new Map<string, Role>();
  const problems: Problem[] = [];
  const subagentsIn = (folder: string): string => join(folder, ".cursor", "agents");
  const subagentFolders = roleFolders.some((folder) => named.includes(folder))
    ? []
    : [
        ...new Set(
          [home, ...[...upToGitRoot(cwd)].slice(0, findGitRoot(cwd) ? undefined : 1).reverse()].map(
            subagentsIn,
          ),
        ),
      ].filter((folder) => statIfPresent(folder)?.isDirectory());
  // Ours say more than Cursor's can, so they come last.
  for (const folder of roleFolders.toSpliced(1, 0, ...subagentFolders)) {
    const areSubagents = subagentFolders.includes(folder);
    const fromProject = areSubagents
      ? folder !== subagentsIn(home)
      : own && dirname(folder) === project && !named.includes(folder);
    if (!statIfPresent(folder)?.isDirectory()) {
      problems.push({ source: folder, message: "is not a folder of roles; check the path" });
      continue;
    }
    const isRole = areSubagents ? /^(?!readme\.).*\.md$/i : /\.ya?ml$/i;
    for (const name of readdirSync(folder)
      .filter((entry) => isRole.test(entry))
      .sort()) {
      collecting(problems, () => {
        const source = { file: join(folder, name), text: readSettingsText(join(folder, name)) ?? "" };
        const role = areSubagents ? readSubagent(source) : readRole(source, buckets, problems);
        const key = role.name.toLowerCase();
        const replaced = roles.get(key)?.readOnly ?? false;
        // The original tool's reviewer has no such key, and must not gain the right to edit by that.
        const readOnly = fromProject ? limitReadOnly(role.readOnly, replaced) : (role.readOnly ?? replaced);
        roles.set(key, { ...role, readOnly });
      });
    }
  }
  return { roles: [...roles.values()], problems };
}

/** YAML between two lines of dashes, and then the prompt. */
function readSubagent({ file, text }: SourceFile): WrittenRole {
  const lines = text.split(/\r\n?|\n/);
  const start = lines.findIndex((line) => line.trim());
  const opens = lines[start]?.trim() === "---";
  const end = opens ? lines.findIndex((line, index) => index > start && line.trim() === "---") : -1;
  if (opens && end < 0)
    throw new InputError({
      source: file,
      line: start + 1,
      message: "its front matter never ends; close it with ---",
    });
  // People write a description as prose, with colons and all.
  const frontMatter = lines
    .slice(0, Math.max(0, end))
    .map((line, index) => (index === start ? "" : line))
    .map((line) =>
      line.replace(
        /^(description: +)([^"'|>\s].*:(?: .*)?|[[{*&@`].*)$/,
        (_, key, prose) => key + JSON.stringify(prose),
      ),
    );
  const {
    name,
    description = "",
    readonly,
  } = new SourceDocument({ file, text: frontMatter.join("\n") }).require(subagentSchema);
  const preamble = lines
    .slice(end + 1)
    .join("\n")
    .trim();
  if (!preamble)
    throw new InputError({ source: file, message: "has no prompt; write it below the front matter" });
  return { name: name ?? parse(file).name, description, readOnly: readonly, preamble };
}

function readRole(source: SourceFile, buckets: Bucket[], problems: Problem[]): WrittenRole {
  const { file } = source;
  const document = new SourceDocument(source);
  const role = document.require(roleSchema);
  const wanted = role.preferred_bucket;
  const preferredBucket =
    wanted &&
    (bucketReplacing(buckets, wanted)?.name ??
      (isPackaged(file) ? undefined : requireBucket(document, ["preferred_bucket"], wanted, buckets)));
  problems.push(...document.problems);
  return {
    name: role.name ?? parse(file).name,
    description: role.description ?? "",
    preferredBucket,
    preferredEffort: role.preferred_effort,
    readOnly: role.read_only,
    preamble: role.system_prompt,
  };
}
