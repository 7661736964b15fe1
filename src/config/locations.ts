import { dirname, isAbsolute, join, resolve } from "node:path";
import { packageRoot } from "../package-root.ts";
import type { Environment } from "../system/program.ts";
import { statIfPresent } from "../system/text-file.ts";

export const PROJECT_FOLDER = ".cursor-auto";

/** Where a command was started, and with what. Flags are by their long name, without the dashes. */
export interface Invocation {
  cwd: string;
  env: Environment;
  flags: Record<string, string | undefined>;
}

/** Each path that a flag or a variable can name: `--models-file` goes with `ROUTER_MODELS_FILE`. */
export const PATH_FLAGS = {
  "models-file": "buckets and their ladders",
  "fastpath-file": "fast-path rules",
  "catalogue-file": "the account's model ids",
  "figures-file": "published prices and scores",
  "roles-dir": "the folder of roles",
  "health-file": "blocked models",
  "memory-file": "learned routes",
  "log-file": "the log of routes",
  "plan-log-file": "the log of plans",
  "judge-log-file": "the log of verdicts",
} as const;

export type PathFlag = keyof typeof PATH_FLAGS | "cache-dir";

export interface Locations {
  home: string;
  project?: string;
  user: string;
  state: string;
  cache: string;
  models: string;
  fastpath: string;
  catalogue: string;
  figures: string;
  /** The files that the user named, which alone may be pipes. */
  named: string[];
  /** With a project folder: the files that would be in force without it. */
  own?: Pick<Locations, "models" | "catalogue" | "figures">;
  /** The project's file first. */
  settingsFiles: string[];
  /** The packaged folder first, since a later role replaces an earlier one of its name. */
  roleFolders: string[];
  health: string;
  memory: string;
  routeLog: string;
  planLog: string;
  judgeLog: string;
  usageLog: string;
}

export function variableOf(flag: PathFlag): string {
  return `ROUTER_${flag.toUpperCase().replaceAll("-", "_")}`;
}

export function namedPath({ cwd, env, flags }: Invocation, flag: PathFlag): string | undefined {
  const path = flags[flag] || env[variableOf(flag)];
  return path ? resolve(cwd, path) : undefined;
}

export function locate(invocation: Invocation, withProject = true): Locations {
  const { home, user, state, cache } = userFolders(invocation);
  const project = withProject ? findProjectFolder(invocation.cwd) : undefined;
  const own = (project && project !== user ? [project, user] : [user]).filter((folder) =>
    statIfPresent(folder),
  );
  const inOwn = (name: string): string[] => own.flatMap((folder) => findIn(folder, name) ?? []);
  const setting = (flag: PathFlag, name: string): string =>
    namedPath(invocation, flag) ?? inOwn(name)[0] ?? join(packageRoot, name);
  const ownSetting = (flag: PathFlag, name: string): string =>
    namedPath(invocation, flag) ?? findIn(user, name) ?? join(packageRoot, name);
  const stored = (flag: PathFlag, name: string): string => namedPath(invocation, flag) ?? join(state, name);
  const roles = namedPath(invocation, "roles-dir");
  return {
    home,
    project,
    user,
    state,
    cache: namedPath(invocation, "cache-dir") ?? cache,
    models: setting("models-file", "models.yaml"),
    fastpath: setting("fastpath-file", "fastpath.yaml"),
    catalogue: setting("catalogue-file", "cursor-models.tsv"),
    figures: setting("figures-file", "figures.yaml"),
    named: (Object.keys(PATH_FLAGS) as PathFlag[]).flatMap((flag) => namedPath(invocation, flag) ?? []),
    own:
      project && project !== user
        ? {
            models: ownSetting("models-file", "models.yaml"),
            catalogue: ownSetting("catalogue-file", "cursor-models.tsv"),
            figures: ownSetting("figures-file", "figures.yaml"),
          }
        : undefined,
    settingsFiles: inOwn("settings.yaml"),
    roleFolders: roles ? [roles] : [join(packageRoot, "agents"), ...inOwn("agents").reverse()],
    health: stored("health-file", "health.json"),
    memory: stored("memory-file", "memory.json"),
    routeLog: stored("log-file", "router.log"),
    planLog: stored("plan-log-file", "plan.log"),
    judgeLog: stored("judge-log-file", "judge.log"),
    usageLog: join(state, "usage.log"),
  };
}

export function homeFolder(env: Environment): string {
  const named = process.platform === "win32" ? env.USERPROFILE : env.HOME;
  return named || process.getBuiltinModule("node:os").homedir();
}

function userFolders({ cwd, env }: Invocation): Pick<Locations, "home" | "user" | "state" | "cache"> {
  const home = homeFolder(env);
  if (env.ROUTER_HOME) {
    const folder = resolve(cwd, env.ROUTER_HOME);
    return { home, user: folder, state: folder, cache: join(folder, ".cache") };
  }
  const xdg = (base: string | undefined, fallback: string): string =>
    join(base && isAbsolute(base) ? base : join(home, fallback), "cursor-auto");
  return {
    home,
    user: xdg(env.XDG_CONFIG_HOME, ".config"),
    state: xdg(env.XDG_STATE_HOME, ".local/state"),
    cache: xdg(env.XDG_CACHE_HOME, ".cache"),
  };
}

/** The folder and its parents, as far as the root of its git repository. */
export function* upToGitRoot(start: string): Generator<string> {
  for (let folder = start; ; folder = dirname(folder)) {
    yield folder;
    if (folder === dirname(folder) || statIfPresent(join(folder, ".git"))) return;
  }
}

export function findGitRoot(start: string): string | undefined {
  return [...upToGitRoot(start)].find((folder) => statIfPresent(join(folder, ".git")));
}

function findProjectFolder(cwd: string): string | undefined {
  for (const folder of upToGitRoot(cwd)) {
    if (statIfPresent(join(folder, PROJECT_FOLDER))?.isDirectory()) return join(folder, PROJECT_FOLDER);
  }
  return undefined;
}

export function findIn(folder: string, name: string): string | undefined {
  const names = name.endsWith(".yaml") ? [name, `${name.slice(0, -4)}yml`] : [name];
  return names.map((spelling) => join(folder, spelling)).find((path) => statIfPresent(path));
}
