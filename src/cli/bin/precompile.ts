// Run by the build, so that a first prompt or a read-only home never waits for yaml and zod.
import { writeFileSync } from "node:fs";
import { compileSettings } from "../../config/compile.ts";
import { PACKAGED_COMPILATION, serialise } from "../../config/compiled.ts";
import { PACKAGED_PATHS, readSources } from "../../config/sources.ts";
import { InputError } from "../../system/problem.ts";

const sources = readSources(PACKAGED_PATHS);
const compiled = compileSettings(sources);
if (compiled.problems.length > 0) throw new InputError(compiled.problems);
writeFileSync(PACKAGED_COMPILATION, serialise(sources, compiled));
