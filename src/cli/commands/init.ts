import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { stamped } from "../../config/copies.ts";
import { isUserOnly } from "../../config/limits.ts";
import { findGitRoot, locate, PROJECT_FOLDER } from "../../config/locations.ts";
import { OPTION_LIST } from "../../config/options.ts";
import { readSettingsText } from "../../config/sources.ts";
import { packageRoot } from "../../package-root.ts";
import { InputError } from "../../system/problem.ts";
import { statIfPresent } from "../../system/text-file.ts";
import { print, printJson } from "../output.ts";
import { invocation } from "../session.ts";

const SCHEMAS = join(packageRoot, "schemas");

/** Copies the settings now in force, so that nothing routes differently afterwards. Keeps any file that is there. */
export function init(options: { json?: boolean; user?: boolean }): void {
  const here = invocation();
  const paths = locate(here, !options.user);
  const folder = options.user
    ? paths.user
    : (paths.project ?? join(findGitRoot(here.cwd) ?? here.cwd, PROJECT_FOLDER));
  const roleFiles = paths.roleFolders.flatMap((roles) =>
    readdirSync(roles)
      .filter((name) => /\.(ya?ml|md)$/i.test(name))
      .map((name) => join(roles, name)),
  );
  const contents = new Map<string, string>([
    ["settings.yaml", withSchema("schemas/settings", settingsTemplate(Boolean(options.user)))],
    ["models.yaml", copyOf(paths.models, "schemas/models")],
    ["fastpath.yaml", copyOf(paths.fastpath, "schemas/fastpath")],
    ["figures.yaml", copyOf(paths.figures, "schemas/figures")],
    ...roleFiles.map((file): [string, string] => [
      join("agents", basename(file).replace(/\.yml$/, ".yaml")),
      copyOf(file, "../schemas/role"),
    ]),
    ...readdirSync(SCHEMAS).map((name): [string, string] => [
      join("schemas", name),
      readFileSync(join(SCHEMAS, name), "utf8"),
    ]),
  ]);

  const created: string[] = [];
  const kept: string[] = [];
  for (const [name, content] of contents) {
    const file = join(folder, name);
    const present = [file, file.replace(/\.yaml$/, ".yml")].find((spelling) => statIfPresent(spelling));
    if (!present) {
      mkdirSync(dirname(file), { recursive: true });
      // `wx` refuses to follow a link that a cloned repository has put there.
      writeFileSync(file, content, { flag: "wx" });
    }
    (present ? kept : created).push(present ?? file);
  }
  if (options.json) {
    printJson({ folder, created, kept });
    return;
  }
  const shown = (file: string): string => (options.user ? file : relative(here.cwd, file));
  print(
    ...created.map((file) => `created ${shown(file)}`),
    ...kept.map((file) => `kept    ${shown(file)}`),
    "Edit what you like, delete the rest, and check it with `cursor-auto validate`.",
  );
}

function copyOf(file: string, schema: string): string {
  const text = readSettingsText(file);
  if (text === undefined)
    throw new InputError({ source: file, message: "there is no such file; check the path" });
  if (file.endsWith(".md")) return text;
  return withSchema(schema, dirname(file) === packageRoot ? stamped(text) : text);
}

/** The line by which editors find a file's schema. */
function withSchema(schema: string, text: string): string {
  return text.includes("yaml-language-server")
    ? text
    : `# yaml-language-server: $schema=${schema}.schema.json\n${text}`;
}

function settingsTemplate(forUser: boolean): string {
  const entries = OPTION_LIST.filter(([key]) => forUser || !isUserOnly(key)).map(
    ([key, { about, fallback }]) => `\n# ${about}\n# ${key}: ${fallback ?? ""}`.trimEnd(),
  );
  return `# Flags and variables win over this file. The values shown are the defaults.\nversion: 1\n${entries.join("\n")}\n`;
}
