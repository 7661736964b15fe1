// `init` copies packaged files, and a copy goes on hiding its original after an upgrade.
import { shortDigest } from "../system/digest.ts";
import { readSettingsText } from "./sources.ts";

const STAMP = /^# Copied from the packaged file (\w+)\./m;
/** What `init` has always put at the top of a copy. */
const SCHEMA_LINE = /^# yaml-language-server: \$schema=schemas\/.*\r?\n/;

export function stamped(packagedText: string): string {
  return `# Copied from the packaged file ${shortDigest(packagedText)}. \`doctor\` says when there is a newer one.\n${packagedText}`;
}

/** Whether a text was made by `init` from a packaged file that has changed since. */
export function isOutdatedCopy(text: string, packagedFile: string): boolean {
  const packaged = readSettingsText(packagedFile) ?? "";
  const stamp = STAMP.exec(text)?.[1];
  if (stamp) return stamp !== shortDigest(packaged);
  return SCHEMA_LINE.test(text) && text.replace(SCHEMA_LINE, "") !== packaged;
}
