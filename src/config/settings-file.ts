import * as z from "zod";
import type { SourceDocument } from "./document.ts";
import { fileHeader, listOf, optional, verbatimText } from "./fields.ts";
import { isUserOnly } from "./limits.ts";
import { OPTION_LIST, type OptionTexts } from "./options.ts";
import { mustBe } from "./resolve-options.ts";

const settingsSchema = z.strictObject({
  ...fileHeader,
  ...Object.fromEntries(OPTION_LIST.map(([key]) => [key, z.unknown().optional()])),
});

/** A faulty or forbidden key is reported and left out. */
export function readOptionTexts(document: SourceDocument, fromProject: boolean): OptionTexts {
  const file: Record<string, unknown> = document.require(settingsSchema);
  const texts: OptionTexts = {};
  for (const [key, option] of OPTION_LIST) {
    if (file[key] === undefined || file[key] === null) continue;
    const text = document
      .attempt(optional(listOf(verbatimText)), [key])
      ?.join(",")
      .trim();
    if (!text) continue;
    if (fromProject && isUserOnly(key)) {
      document.report(
        [key],
        `a project cannot set "${key}"; use ${option.variables[0]} or your own settings.yaml`,
      );
    } else if (option.kind.parse(text) === undefined) {
      document.report([key], `"${key}" ${mustBe(option, text)}`);
    } else {
      texts[key] = file[key] === true ? "1" : text;
    }
  }
  return texts;
}
