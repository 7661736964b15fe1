import { chmodSync, lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import fc from "fast-check";
import { quote } from "../../src/system/terminal-text.ts";
import { isWithin } from "./file-trees.ts";
import { repository } from "./plans.ts";

const ODD_NAMES = ["-ö *[x].txt", ':"q"\\\n.txt'];
const PATHS = [
  ...["a.txt", "run.sh", "notes", "link", "new", "new/deep/n.txt", "book.nb", "app/main.txt", ...ODD_NAMES],
  ...["src", "src/b.txt", "src/only", "src/only/c.txt", "src/x.log", "empty", "inner/i.txt"],
  ...[".env", "data", "data/d.txt"],
];

/** Long enough for edits at its two ends to merge. */
const textOf = (name) => [1, 2, 3, 4, 5, 6].map((line) => `${encodeURI(name)} ${line}\n`).join("");
const filesNamed = (...paths) => Object.fromEntries(paths.map((path) => [path, textOf(path)]));

/** Each changes a checkout that has its first commit. They apply in this order. */
const FEATURES = {
  oddNames: ({ write, commit }) => commit(ODD_NAMES.map((name) => write(name))),
  links({ at, commit }) {
    symlinkSync("src", at("link"));
    commit();
  },
  ignored: ({ write }) => [".env", "data/d.txt", "src/x.log"].map((path) => write(path)),
  untracked({ write, at }) {
    write("notes");
    mkdirSync(at("empty"));
  },
  staged({ write, git }) {
    write("a.txt", textOf("staged"));
    git("add", "a.txt");
  },
  dirty({ write, at }) {
    write("src/b.txt", textOf("dirty"));
    rmSync(at("run.sh"));
  },
  privateModes({ at }) {
    for (const path of ["a.txt", "src/only/c.txt"]) chmodSync(at(path), 0o600);
    chmodSync(at("src/only"), 0o700);
  },
  noFileMode: ({ git }) => git("config", "core.fileMode", "false"),
  autocrlf: ({ git }) => git("config", "core.autocrlf", "true"),
  eol: ({ write }) => write("src/.gitattributes", "*.txt text eol=crlf\n"),
  mergeDriver({ write, git }) {
    write("app/.gitattributes", "* merge=ours\n");
    write(".git/info/attributes", "a.txt merge=ours\n");
    git("config", "merge.ours.driver", "true");
  },
  lossyFilter({ write, git }) {
    write(".gitattributes", "*.nb filter=strip\n");
    git("config", "filter.strip.clean", "sed /task/d");
  },
  sparse: ({ git }) => git("sparse-checkout", "set", "app"),
  nested: ({ box, at }) => repository(box, filesNamed("i.txt"), at("inner")),
  subfolder() {},
  noGit: ({ at }) => rmSync(at(".git"), { recursive: true }),
};
/** `auto` sends these in place. They are kept rare, to leave most runs to worktrees. */
export const IN_PLACE_ONLY = ["sparse", "nested", "noGit"];

export const features = fc
  .tuple(
    fc.subarray(Object.keys(FEATURES).filter((name) => !IN_PLACE_ONLY.includes(name))),
    fc.oneof({ arbitrary: fc.constant([]), weight: 5 }, { arbitrary: fc.subarray(IN_PLACE_ONLY), weight: 1 }),
  )
  .map((lists) => lists.flat());

/** Makes the project such a checkout, and returns the contents that its commits hold. */
export function checkout(box, names) {
  const files = filesNamed("a.txt", "run.sh", "app/main.txt", "src/b.txt", "src/only/c.txt");
  box.write("run.sh", "", 0o755);
  const git = repository(box, { ...files, ".gitignore": ".env\ndata/\n*.log\n" });
  const tools = {
    box,
    git,
    at: (path) => join(box.cwd, path),
    write: (path, text = textOf(path)) => box.write(path, text),
    commit() {
      git("add", "--all");
      git("commit", "--quiet", "-m", "more");
    },
  };
  for (const [name, apply] of Object.entries(FEATURES)) if (names.includes(name)) apply(tools);
  return names.includes("noGit") ? [] : [...Object.values(files), ...ODD_NAMES.map(textOf)];
}

const path = fc.constantFrom(...PATHS);
export const edit = fc.oneof(
  fc.tuple(fc.constantFrom("append", "prepend", "write"), path),
  fc.tuple(fc.constantFrom("append", "delete", "folder", "linkHome"), path),
  fc.tuple(fc.constantFrom("rename", "link"), path, path),
  fc.tuple(fc.constant("chmod"), path, fc.constantFrom("700", "755", "go-r", "g+w")),
);

/** The paths that an edit's command names. */
export const namedBy = ([kind, first, second]) => (kind === "rename" ? [first, second] : [first]);

/**
 * The shell command, run in `cwd`, that makes an edit to the tree at `top`. It clears whatever is in
 * its way, so files, folders and links take each other's places. What it writes is the line `mark`.
 */
export function commandFor([kind, first, second], { top, cwd, home, mark }) {
  const word = (path) => quote(`./${relative(cwd, join(top, path))}`);
  const stats = (path) => lstatSync(join(top, path), { throwIfNoEntry: false });
  const blocker = (path) => {
    const parent = dirname(path);
    return parent === "."
      ? undefined
      : (blocker(parent) ?? (stats(parent)?.isDirectory() === false ? parent : undefined));
  };
  const clear = (path) => `rm -rf ${word(blocker(path) ?? path)} && mkdir -p "$(dirname ${word(path)})"`;
  const found = blocker(first) ? undefined : stats(first);
  const file = word(first);
  const create = `${clear(first)} && echo ${mark} > ${file}`;
  const commands = {
    write: () => (found?.isFile() ? `echo ${mark} > ${file}` : create),
    append: () => (found?.isFile() ? `echo ${mark} >> ${file}` : create),
    prepend: () =>
      found?.isFile() ? `old=$(cat ${file}) && printf '%s\\n' ${mark} "$old" > ${file}` : create,
    delete: () => found && `rm -r ${file}`,
    folder: () => `${clear(first)} && mkdir ${file}`,
    link: () => `${clear(first)} && ln -s -- ${quote(second)} ${file}`,
    linkHome: () => `${clear(first)} && ln -s ${quote(join(home, first))} ${file}`,
    chmod: () => found && !found.isSymbolicLink() && `chmod ${second} ${file}`,
    rename: () =>
      found &&
      !isWithin(first, second) &&
      !isWithin(second, first) &&
      `${clear(second)} && mv ${file} ${word(second)}`,
  };
  return commands[kind]() || "true";
}
