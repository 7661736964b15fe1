// What `setup` and `doctor --fix` have added, so that `setup --undo` can remove that and nothing else.
import { join } from "node:path";
import * as z from "zod";
import type { Locations } from "../config/locations.ts";
import { readVersionedJson } from "../system/format-version.ts";
import { bestEffort, replaceJsonFile } from "../system/private-file.ts";
import { InputError } from "../system/problem.ts";

/** Cursor's plans, by what they do about third-party models. */
export const PLANS = {
  x: "the X Subscription, which charges extra for third-party models",
  legacy: "legacy Pro, Pro+, Ultra or Teams, which include some",
  start: "Start or Hobby, which lack them",
} as const;

export type CursorPlan = keyof typeof PLANS;

const additionsSchema = z.object({
  /** The user's Cursor plan, once they have said. */
  plan: z.enum(["x", "legacy", "start"]).optional(),
  /** By key: what was set, and what the file had before. */
  settings: z.record(z.string(), z.object({ set: z.string(), before: z.string().optional() })).default({}),
  madeSettingsFile: z.boolean().optional(),
  catalogue: z.string().optional(),
  links: z.array(z.string()).default([]),
  /** By project: whether its hooks.json is ours as a whole. */
  gates: z.record(z.string(), z.boolean()).default({}),
});

export type Additions = z.infer<typeof additionsSchema>;

export function additionsFile({ state }: Locations): string {
  return join(state, "setup.json");
}

export function readAdditions(paths: Locations): Additions {
  const source = additionsFile(paths);
  const additions = additionsSchema.safeParse(readVersionedJson(source) ?? {}).data;
  if (!additions)
    throw new InputError({ source, message: "is damaged; delete it, and undo by hand what `setup` did" });
  return additions;
}

export function saveAdditions(paths: Locations, additions: Additions): void {
  replaceJsonFile(additionsFile(paths), { version: 1, ...additions });
}

export function noteGates(paths: Locations, root: string, madeHooksFile: boolean): void {
  const additions = readAdditions(paths);
  additions.gates[root] ||= madeHooksFile;
  bestEffort(() => saveAdditions(paths, additions));
}
