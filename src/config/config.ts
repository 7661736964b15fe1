import type { Problem } from "../system/problem.ts";
import { addSecrets, secretsInEnvironment } from "../system/redact.ts";
import type { Compiled } from "./compile.ts";
import { loadCompiled } from "./compiled.ts";
import { type Invocation, type Locations, locate } from "./locations.ts";
import type { Options } from "./options.ts";
import { resolveOptions } from "./resolve-options.ts";
import { readSources, type Sources } from "./sources.ts";
import { compileGlobs } from "./values.ts";

/** Flags, variables and files, resolved once. Whatever was faulty has been replaced by its default. */
export interface Config {
  readonly invocation: Invocation;
  readonly paths: Locations;
  readonly sources: Sources;
  readonly options: Options;
  readonly settings: Compiled;
  /** Bad flags and variables. Those of the files are in `settings`. */
  readonly problems: Problem[];
}

export async function loadConfig(invocation: Invocation): Promise<Config> {
  addSecrets(secretsInEnvironment(invocation.env));
  const paths = locate(invocation);
  const sources = readSources(paths);
  const settings = await loadCompiled(sources, paths.cache);
  const { options, problems, refused } = resolveOptions(invocation, settings.optionFiles);
  return Object.freeze({
    invocation,
    paths,
    sources,
    settings: {
      ...settings,
      problems: [...settings.problems, ...refused, ...narrowGlobs(options, settings)],
    },
    options,
    problems,
  });
}

/** Globs that match no model, but would with a star. Any other may be meant for a model yet to come. */
function narrowGlobs({ allow, deny }: Options, { catalogue }: Compiled): Problem[] {
  const matches = (glob: string): boolean => {
    const pattern = compileGlobs([glob]);
    return Object.keys(catalogue).some((id) => pattern.test(id));
  };
  return Object.entries({ ROUTER_ALLOW: allow, ROUTER_DENY: deny }).flatMap(([source, given]) =>
    (given?.globs ?? []).flatMap((glob) => {
      const meant = [glob, `${glob}*`, `*${glob}*`].find(matches)?.replace(/\*+/g, "*") ?? glob;
      return meant === glob ? [] : { source, message: `${glob} matches no model; did you mean ${meant}?` };
    }),
  );
}
