import { readdirSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import * as z from "zod";
import { EFFORTS, type Effort } from "../models/labels.ts";
import { type Bucket, bucketReplacing } from "../models/ladder.ts";
import { collecting, type Problem } from "../system/problem.ts";
import { statIfPresent } from "../system/text-file.ts";
import { SourceDocument } from "./document.ts";
import { choice, fileHeader, optional, requiredText, trimmedText } from "./fields.ts";
import { limitReadOnly } from "./limits.ts";
import type { Locations } from "./locations.ts";
import { requireBucket } from "./models-file.ts";
import { isPackaged, readSettingsText } from "./sources.ts";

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

/** A faulty file is reported and left out. Of two roles with one name, the later wins. */
export function readRoles(
  { roleFolders, project, own, named }: Locations,
  buckets: Bucket[],
): { roles: Role[]; problems: Problem[] } {
  const roles = new Map<string, Role>();
  const problems: Problem[] = [];
  for (const folder of roleFolders) {
    const fromProject = own && dirname(folder) === project && !named.includes(folder);
    if (!statIfPresent(folder)?.isDirectory()) {
      problems.push({ source: folder, message: "is not a folder of roles; check the path" });
      continue;
    }
    for (const name of readdirSync(folder)
      .filter((entry) => /\.ya?ml$/i.test(entry))
      .sort()) {
      collecting(problems, () => {
        const file = join(folder, name);
        const document = new SourceDocument({ file, text: readSettingsText(file) ?? "" });
        const role = readRole(document, file, buckets);
        const key = role.name.toLowerCase();
        const replaced = roles.get(key)?.readOnly ?? false;
        // The original tool's reviewer has no such key, and must not gain the right to edit by that.
        const readOnly = fromProject ? limitReadOnly(role.readOnly, replaced) : (role.readOnly ?? replaced);
        roles.set(key, { ...role, readOnly });
        problems.push(...document.problems);
      });
    }
  }
  return { roles: [...roles.values()], problems };
}

function readRole(
  document: SourceDocument,
  file: string,
  buckets: Bucket[],
): Omit<Role, "readOnly"> & { readOnly?: boolean } {
  const role = document.require(roleSchema);
  const wanted = role.preferred_bucket;
  const preferredBucket =
    wanted &&
    (bucketReplacing(buckets, wanted)?.name ??
      (isPackaged(file) ? undefined : requireBucket(document, ["preferred_bucket"], wanted, buckets)));
  return {
    name: role.name ?? parse(file).name,
    description: role.description ?? "",
    preferredBucket,
    preferredEffort: role.preferred_effort,
    readOnly: role.read_only,
    preamble: role.system_prompt,
  };
}
