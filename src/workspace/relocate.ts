import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Environment } from "../system/program.ts";
import { isInside } from "../system/real-path.ts";
import { lstatIfPresent, MEBIBYTE } from "../system/text-file.ts";
import { parentsOf } from "./listing.ts";

const MAX_REWRITTEN_BYTES = 4 * MEBIBYTE;
/** Variables that tell a tool where to find code. */
const SEARCH_VARIABLE =
  /^((|NODE_|PYTHON|CLASS|GO|GEM_|LD_LIBRARY_)PATH|(PERL5|RUBY)LIB|VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT|(CONDA|npm_config_local)_PREFIX|BUNDLE_GEMFILE|CARGO_TARGET_DIR)$/i;
const WRITTEN_BY_INSTALLER = /(^|\/)(\.?bin|Scripts|site-packages)\/[^/]+$/;

/**
 * Moves what points into one checkout so that it points into another. Installers write absolute
 * paths into links, launchers and `.pth` files, and a plain copy of those would load the old code.
 */
export class Relocation {
  readonly from: string;
  readonly to: string;
  readonly #mention: RegExp;

  constructor(from: string, to: string) {
    this.from = from;
    this.to = to;
    this.#mention = mentionOf(from);
  }

  variables(env: Environment): Environment {
    return Object.fromEntries(
      Object.entries(env)
        .filter(([name]) => SEARCH_VARIABLE.test(name))
        .map(([name, value]) => [name, value?.replace(this.#mention, () => this.to)]),
    );
  }

  /** The target for a link at `path`. One that leaves the checkout still leads where it did. */
  link(path: string, target: string): string {
    const reached = resolve(this.from, dirname(path), target);
    if (!isInside(this.from, reached)) return reached;
    return isAbsolute(target) ? join(this.to, relative(this.from, reached)) : target;
  }

  content(path: string, bytes: Buffer): Buffer {
    // A checkout at `/app` or `/src` has a name that ordinary code is full of.
    const ambiguous = dirname(dirname(this.from)) === dirname(this.from) && !WRITTEN_BY_INSTALLER.test(path);
    if (ambiguous || bytes.length > MAX_REWRITTEN_BYTES || !bytes.includes(this.from) || bytes.includes(0))
      return bytes;
    // Byte for byte, so that text in any encoding keeps the rest of its content.
    const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
    const moved = bytes.toString("latin1").replace(mentionOf(asBytes(this.from)), () => asBytes(this.to));
    return Buffer.from(moved, "latin1");
  }

  /** Copies one file, link or empty folder. It may lie outside the two checkouts, as a saved one does. */
  copy(path: string, sourceTop: string = this.from, targetTop: string = this.to): void {
    const [source, target] = [join(sourceTop, path), join(targetTop, path)];
    const stats = lstatSync(source);
    if (stats.isDirectory()) {
      makeFolder(targetTop, path);
      return;
    }
    makeFolder(targetTop, dirname(path));
    rmSync(target, { recursive: true, force: true });
    if (stats.isSymbolicLink()) symlinkSync(this.link(path, readlinkSync(source)), target);
    if (!stats.isFile()) return;
    const bytes = stats.size > MAX_REWRITTEN_BYTES ? undefined : readFileSync(source);
    const moved = bytes && this.content(path, bytes);
    if (moved) writeFileSync(target, moved);
    else copyFileSync(source, target, constants.COPYFILE_FICLONE);
    chmodSync(target, stats.mode);
    // With its old time, a rewritten file could pass for the source of bytecode that holds the old path.
    if (moved === bytes) utimesSync(target, stats.atime, stats.mtime);
  }

  /** Whether `copy` would give what is there already. */
  matches(path: string, targetTop: string): boolean {
    const [source, target] = [join(this.from, path), join(targetTop, path)];
    const [ours, theirs] = [lstatSync(source), lstatIfPresent(target)];
    if (ours.mode !== theirs?.mode) return false;
    if (ours.isSymbolicLink()) return this.link(path, readlinkSync(source)) === readlinkSync(target);
    if (!ours.isFile() || ours.size > MAX_REWRITTEN_BYTES) return false;
    return this.content(path, readFileSync(source)).equals(readFileSync(target));
  }
}

/** Finds a folder's path in a text, but not as part of a longer name, or on the way to its parent. */
export function mentionOf(folder: string): RegExp {
  const literal = folder.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<![\\w.~-])${literal}(?![\\w.-]|/\\.\\.)`, "g");
}

/** Replaces any file or link on the way, so that a later write cannot be led out of `top`. */
export function makeFolder(top: string, folder: string): void {
  mkdirSync(top, { recursive: true, mode: 0o700 });
  for (const part of folder === "." ? [] : [...parentsOf(folder), folder]) {
    if (lstatIfPresent(join(top, part))?.isDirectory()) continue;
    rmSync(join(top, part), { force: true });
    mkdirSync(join(top, part));
  }
}
