// Run by the build, to write the files that are made from our own source.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compileSettings } from "../config/compile.ts";
import { PACKAGED_COMPILATION, serialise } from "../config/compiled.ts";
import { jsonSchemaOf, settingsJsonSchemas } from "../config/json-schemas.ts";
import { PACKAGED_PATHS, readSources } from "../config/sources.ts";
import { packageRoot } from "../package-root.ts";
import { planSchema, taskSchema } from "../plan/plan-file.ts";
import { InputError } from "../system/problem.ts";

// With this, a first prompt or a read-only home never waits for yaml and zod.
const sources = readSources(PACKAGED_PATHS);
const compiled = compileSettings(sources);
if (compiled.problems.length > 0) throw new InputError(compiled.problems);
writeFileSync(PACKAGED_COMPILATION, serialise(sources, compiled));

mkdirSync(join(packageRoot, "schemas"), { recursive: true });
for (const [name, schema] of Object.entries({
  ...settingsJsonSchemas(),
  plan: jsonSchemaOf(planSchema(taskSchema)),
})) {
  writeFileSync(join(packageRoot, "schemas", `${name}.schema.json`), `${JSON.stringify(schema, null, 2)}\n`);
}
