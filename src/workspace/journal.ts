import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { FROM_LATER_RELEASE, isLater } from "../system/format-version.ts";
import type { Git } from "../system/git.ts";
import { parseObject } from "../system/json.ts";
import { appendPrivately } from "../system/private-file.ts";
import { InputError } from "../system/problem.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";
import { isFile } from "./listing.ts";

/** A file, link or folder at one moment. A file with no `blob` was too large to keep. */
export interface Version {
  mode: number;
  blob?: string;
  link?: string;
}

/**
 * Who changed a path. In the user's own folder that is not always known: they may have been editing
 * too. `check` is for the ignored build output of a check.
 */
export type Owner = "run" | "check" | "unknown";

/** A missing version means that the path did not exist. */
export interface FileChange {
  path: string;
  before?: Version;
  after?: Version;
  owner: Owner;
}

const MAX_JOURNAL_BYTES = 256 * MEBIBYTE;

/**
 * All that a run changed in the user's folder, in order, with the bytes before and after. Those are
 * in a git object store of our own, so no filter touches them and none reaches the user's repository.
 */
export class Journal {
  /** The folder that the paths are relative to. */
  readonly top: string;
  readonly folder: string;
  /** The user's git, at `top`. */
  readonly userGit: Git;
  readonly watchFile: string;
  readonly #file: string;
  /** Holds a watch's copies, most of which are never needed. */
  readonly #scratch: string;
  #git: Promise<Git> | undefined;

  constructor(storage: string, userGit: Git) {
    this.top = userGit.cwd;
    this.folder = join(storage, "journal");
    this.userGit = userGit;
    this.watchFile = join(this.folder, "watch.json");
    this.#file = join(this.folder, "changes.jsonl");
    this.#scratch = join(this.folder, "scratch");
  }

  read(): FileChange[] {
    return (readTextFile(this.#file, MAX_JOURNAL_BYTES) ?? "").split("\n").flatMap((line) => {
      const record = parseObject(line);
      if (isLater(record?.v)) throw new InputError({ source: this.#file, message: FROM_LATER_RELEASE });
      return (record?.changes ?? []) as FileChange[];
    });
  }

  async append(changes: FileChange[]): Promise<void> {
    if (changes.length === 0) return;
    const blobs = changes.flatMap(({ before, after }) => [before?.blob ?? [], after?.blob ?? []].flat());
    const pack = join(this.folder, "objects", "pack", "pack");
    if (blobs.length > 0)
      await (await this.git()).run(["pack-objects", "--quiet", "--window=0", pack], lines(blobs));
    // The first newline ends a line that a kill cut short.
    appendPrivately(this.#file, `\n${JSON.stringify({ v: 1, changes })}\n`);
  }

  /** Stores files of the user's folder as they are, and gives their blobs. */
  async store(paths: string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    const args = ["-c", "core.looseCompression=1", "hash-object", "-w", "--no-filters", "--stdin-paths"];
    const names = paths.map((path) => cQuoted(join(this.top, path)));
    return (await (await this.git()).run(args, lines(names))).split("\n");
  }

  async storeBytes(bytes: Buffer): Promise<string> {
    return (await this.git()).run(["hash-object", "-w", "--no-filters", "--stdin"], bytes);
  }

  async load(blob: string): Promise<Buffer> {
    return (await this.git()).bytes(["cat-file", "blob", blob]);
  }

  async writeTo(file: string, blob: string): Promise<void> {
    await (await this.git()).writeTo(file, ["cat-file", "blob", blob]);
  }

  /** The three-way merge of blobs, or undefined if they conflict. */
  async merge(ours: string, base: string, theirs: string): Promise<string | undefined> {
    const files = await Promise.all(
      [ours, base, theirs].map(async (blob, index) => {
        await this.writeTo(join(this.#scratch, `merge-${index}`), blob);
        return join(this.#scratch, `merge-${index}`);
      }),
    );
    const merged = await (await this.git())
      .bytes(["merge-file", "--stdout", ...files])
      .catch(() => undefined);
    return merged && this.storeBytes(merged);
  }

  /** The versions as a git tree, for a diff. */
  async treeOf(versions: [string, Version | undefined][]): Promise<string> {
    const entries: string[] = [];
    for (const [path, version] of versions) {
      const blob =
        version?.link === undefined ? version?.blob : await this.storeBytes(Buffer.from(version.link));
      const mode = !isFile(version) ? "120000" : (version?.mode ?? 0) & 0o100 ? "100755" : "100644";
      if (blob) entries.push(`${mode} ${blob}\t${path}\0`);
    }
    const git = (await this.git()).with({ GIT_INDEX_FILE: join(this.#scratch, "index") });
    await git.run(["read-tree", "--empty"]);
    await git.run(["update-index", "-z", "--index-info"], entries.join(""));
    return git.run(["write-tree"]);
  }

  /** Unless a watch that was cut short still needs it. */
  dropScratch(): void {
    if (statIfPresent(this.watchFile)) return;
    rmSync(this.#scratch, { recursive: true, force: true });
    this.#git = undefined;
  }

  git(): Promise<Git> {
    this.#git ??= this.#open();
    return this.#git;
  }

  /** It borrows the user's objects, so that committed files need no second copy until they change. */
  async #open(): Promise<Git> {
    mkdirSync(this.#scratch, { recursive: true, mode: 0o700 });
    const own = this.userGit.with({ GIT_DIR: this.folder }, this.folder);
    if (!statIfPresent(join(this.folder, "objects")))
      await own.run(["init", "--bare", "--template=", "--object-format=sha1"]);
    const answer = await this.userGit.query([
      "rev-parse",
      "--show-object-format",
      "--path-format=absolute",
      "--git-path",
      "objects",
    ]);
    const [format, objects = ""] = answer?.split("\n") ?? [];
    const borrowed = [
      join(this.folder, "objects"),
      ...(format === "sha1" && statIfPresent(objects) ? [objects] : []),
    ];
    return own.with({
      GIT_OBJECT_DIRECTORY: this.#scratch,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed.map(cQuoted).join(process.platform === "win32" ? ";" : ":"),
    });
  }
}

function lines(items: string[]): string {
  return items.map((item) => `${item}\n`).join("");
}

function cQuoted(path: string): string {
  return `"${path.replace(/["\\\n\r]/g, (character) => JSON.stringify(character).slice(1, -1))}"`;
}
