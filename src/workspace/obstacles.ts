import { type Dirent, readdirSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, posix, resolve } from "node:path";
import { askProgram } from "../system/command.ts";
import { splitNul } from "../system/git.ts";
import { collecting } from "../system/problem.ts";
import { type Environment, executablesNamed, programAt } from "../system/program.ts";
import { isInside, realPath } from "../system/real-path.ts";
import { lstatIfPresent, MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";
import { ignoredRoots, sortIgnored } from "./ignored.ts";
import { rootOf } from "./listing.ts";
import { mentionOf } from "./relocate.ts";
import type { Repository } from "./repository.ts";
import { isLarge, SUBMODULE_MODE } from "./snapshot.ts";

/** What a run will ask of its worktrees. Paths and globs are from the top of the repository. */
export interface Demands {
  reads: string[];
  writes: string[];
  check: string | undefined;
  env: Environment;
}

interface Survey extends Demands, Repository {
  top: string;
  tracked: { mode: string; path: string }[];
  untracked: string[];
}

const MANIFEST =
  /(^|\/)(Cargo\.toml|package\.json|pnpm-workspace\.yaml|tsconfig[\w.-]*\.json|pyproject\.toml|go\.(mod|work))$/;
const PYTHON_PROJECT = /(^|\/)(pyproject\.toml|setup\.(py|cfg))$/;
const SITE_FOLDERS = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')";

/** Why a worktree would not stand for this checkout, as far as can be told without making one. */
export async function findObstacle(repository: Repository, demands: Demands): Promise<string | undefined> {
  const { git } = repository;
  const [staged, untracked] = await Promise.all([
    git.list(["ls-files", "-z", "--stage"]),
    git.list(["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  const tracked = staged.map((entry) => ({
    mode: entry.slice(0, 6),
    path: entry.slice(entry.indexOf("\t") + 1),
  }));
  const survey = { ...repository, ...demands, top: git.cwd, tracked, untracked };
  const finders = [
    sparse,
    filtered,
    nested,
    declaredPaths,
    linksOut,
    manifestsOut,
    outsideInstalls,
    sharedBuilds,
  ];
  return (await Promise.all(finders.map((find) => find(survey)))).find(Boolean);
}

async function sparse({ git }: Survey): Promise<string | undefined> {
  const setting = await git.query(["config", "--type=bool", "core.sparseCheckout"]);
  return setting === "true" ? "this is a sparse checkout" : undefined;
}

async function filtered({ git }: Survey): Promise<string | undefined> {
  const keys = await git.query([
    "config",
    "-z",
    "--name-only",
    "--get-regexp",
    "^filter\\.[[:alnum:]_-]+\\.",
  ]);
  for (const name of new Set(splitNul(keys ?? "").map((key) => key.split(".")[1]))) {
    const [file] = await git.list([
      "ls-files",
      "-z",
      "--cached",
      "--others",
      "--exclude-standard",
      `:(attr:filter=${name})`,
    ]);
    if (file) return `${file} goes through git's ${name} filter`;
  }
  return undefined;
}

async function nested({ git, tracked, untracked }: Survey): Promise<string | undefined> {
  const repository = untracked.find((path) => path.endsWith("/"));
  if (repository) return `${repository} is a repository of its own`;
  for (const { path } of tracked.filter(({ mode }) => mode === SUBMODULE_MODE)) {
    if (!statIfPresent(join(git.cwd, path, ".git"))) continue;
    if (await git.with({}, join(git.cwd, path)).query(["status", "--porcelain"]))
      return `the submodule ${path} has uncommitted changes`;
  }
  return undefined;
}

async function declaredPaths({
  git,
  top,
  tracked,
  untracked,
  reads,
  writes,
}: Survey): Promise<string | undefined> {
  const outside = [...reads, ...writes].find((path) => /^(\.\.|\.git)(\/|$)/.test(path));
  if (outside) return `a task names ${outside}, which lies outside the checkout's files`;
  const large = untracked.filter((path) => isLarge(top, path));
  const submodules = tracked.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path);
  const ignored = await ignoredRoots(git);
  const unwritable = new Set([...large, ...submodules, ...ignored]);
  const written = writes.find((path) => rootOf(unwritable, path));
  if (written) return `a task writes ${written}, which this repository does not track`;
  if (!reads.some((path) => rootOf(unwritable, path))) return undefined;
  const absent = new Set([...large, ...(await sortIgnored(git)).missing]);
  const read = reads.find((path) => rootOf(absent, path));
  return read && `a task reads ${read}, which a worktree would lack`;
}

/** A snapshot holds a link's text, which may lead somewhere else from another folder. */
async function linksOut({ top, tracked, untracked }: Survey): Promise<string | undefined> {
  const candidates = [
    ...tracked.filter(({ mode }) => mode === "120000").map(({ path }) => path),
    ...untracked,
  ];
  const link = candidates.find((path) => {
    const file = join(top, path);
    if (!lstatIfPresent(file)?.isSymbolicLink() || !statIfPresent(file)) return false;
    const target = readlinkSync(file);
    return isAbsolute(target)
      ? isInside(top, realPath(target, top))
      : !isInside(top, resolve(dirname(file), target));
  });
  return link && `the link ${link} only works from this folder`;
}

async function manifestsOut({ top, tracked, untracked }: Survey): Promise<string | undefined> {
  for (const manifest of [...tracked.map(({ path }) => path), ...untracked].filter((path) =>
    MANIFEST.test(path),
  )) {
    const text = textIfPlain(join(top, manifest));
    const paths = text.match(/(?<![\w./])\.\.\/[\w@./-]*\w/g) ?? [];
    const outside = paths.find((path) => {
      const reached = posix.join(posix.dirname(manifest), path);
      return reached.startsWith("../") && statIfPresent(join(top, reached));
    });
    if (outside) return `${manifest} refers to ${outside}, outside the repository`;
  }
  return undefined;
}

/** Installs inside the checkout are copied and pointed at the worktree. These cannot be. */
async function outsideInstalls(survey: Survey): Promise<string | undefined> {
  const { top, check, env } = survey;
  if (check && mentionOf(top).test(check)) return "the check names this folder by its full path";
  const words = (check?.replace(/["']/g, "").split(/[\s;&|()=]+/) ?? [])
    .map((word) => expanded(word, env))
    .filter(isAbsolute);
  const folders = [...new Set([...words.map(dirname), ...(env.PATH ?? "").split(delimiter)])].filter(
    (folder) => isAbsolute(folder) && !isInside(top, folder),
  );
  const install =
    folders.flatMap((folder) => linksInto(top, folder))[0] ?? (await editableInstall(survey, words));
  return install && `${install} points back at this checkout`;
}

/** A word of a command, with a leading `~` or variable as the shell would give it. */
function expanded(word: string, env: Environment): string {
  return word.replace(/^(?:~|\$\{?(\w+)\}?)(?=\/)/, (text, name = "HOME") => env[name] ?? text);
}

/** Cargo goes by times alone, so in a shared folder one worktree's build passes for another's. */
async function sharedBuilds({ top, tracked, untracked, env }: Survey): Promise<string | undefined> {
  if (![...tracked.map(({ path }) => path), ...untracked].some((path) => /(^|\/)Cargo\.toml$/.test(path)))
    return undefined;
  const staysInSlot = (folder: string): boolean => !isAbsolute(folder) && isInside(top, resolve(top, folder));
  const shared = (source: string): string => `${source} gives all worktrees one folder for Cargo's builds`;
  const name = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].find((variable) => env[variable]);
  if (name) {
    const folder = env[name] ?? "";
    const isRelocated = name === "CARGO_TARGET_DIR" && isAbsolute(folder) && isInside(top, folder);
    return isRelocated || staysInSlot(folder) ? undefined : shared(name);
  }
  // The nearest setting counts. The user's own is not read from the worktree, so it never lies inside.
  for (const folder of [join(top, ".cargo"), env.CARGO_HOME ?? join(env.HOME ?? homedir(), ".cargo")]) {
    for (const file of ["config", "config.toml"].map((base) => join(folder, base))) {
      const target = /^\s*(?:build\.)?target-dir\s*=\s*["'](.+?)["']/m.exec(textIfPlain(file))?.[1];
      if (target) return isInside(top, folder) && staysInSlot(target) ? undefined : shared(file);
    }
  }
  return undefined;
}

function linksInto(top: string, folder: string): string[] {
  return namesIn(folder)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => join(folder, name))
    .filter((link) => isInside(top, realPath(link, folder)));
}

async function editableInstall(
  { top, tracked, untracked, env }: Survey,
  checkPaths: string[],
): Promise<string | undefined> {
  if (![...tracked.map(({ path }) => path), ...untracked].some((path) => PYTHON_PROJECT.test(path)))
    return undefined;
  const active = [env.VIRTUAL_ENV, env.CONDA_PREFIX].flatMap((prefix) => (prefix ? join(prefix, "bin") : []));
  const candidates = [
    ...["python", "python3"].flatMap((name) => [...executablesNamed(name, env)].slice(0, 1)),
    ...[...checkPaths.map(dirname), ...active].flatMap((folder) => [
      ...executablesNamed(join(folder, "python"), env),
    ]),
  ];
  for (const python of new Set(candidates.filter((path) => !isInside(top, path)))) {
    const { stdout } = await askProgram(programAt(python), ["-c", SITE_FOLDERS], env, 10_000);
    const install = stdout
      .split(/\r?\n/)
      .flatMap((folder) => namesIn(folder).map(({ name }) => join(folder, name)))
      .find(
        (file) => /\.(pth|egg-link)$|editable.*\.py$/.test(file) && mentionOf(top).test(textIfPlain(file)),
      );
    if (install) return install;
  }
  return undefined;
}

function namesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function textIfPlain(file: string): string {
  return statIfPresent(file)?.isFile() ? (collecting([], () => readTextFile(file, MEBIBYTE)) ?? "") : "";
}
