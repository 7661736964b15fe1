import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** Every file, link and folder by its path, read with nothing of the product's and no git. */
export function treeOf(top, folder = "", tree = new Map()) {
  for (const name of readdirSync(join(top, folder))) {
    if (name === ".git" || name === ".cursor-auto-plan") continue;
    const path = join(folder, name);
    const stats = lstatSync(join(top, path));
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) tree.set(path, { kind: "link", target: readlinkSync(join(top, path)) });
    else if (stats.isFile())
      tree.set(path, { kind: "file", mode, text: readFileSync(join(top, path), "latin1") });
    else treeOf(top, path, tree.set(path, { kind: "folder", mode }));
  }
  return tree;
}

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const pathsIn = (...trees) => [...new Set(trees.flatMap((tree) => [...tree.keys()]))].sort();
export const differing = (a, b) => pathsIn(a, b).filter((path) => !same(a.get(path), b.get(path)));
export const isWithin = (outer, path) => `${path}/`.startsWith(`${outer}/`);
/** Whether the path is one of the others, holds one, or lies in one. */
export const meets = (path, others) => others.some((other) => isWithin(other, path) || isWithin(path, other));

/** `tree`, with what changed from `before` to `after`. Permission bits that did not change stay its own. */
export function withChanges(tree, before, after) {
  const result = new Map(tree);
  for (const path of differing(before, after)) {
    const [own, from, to] = [tree, before, after].map((side) => side.get(path));
    if (!to) result.delete(path);
    else if (!to.mode || own?.kind !== to.kind || from?.kind !== to.kind) result.set(path, to);
    else {
      const [ownBits, fromBits, toBits] = [own, from, to].map(({ mode }) => Number.parseInt(mode, 8));
      const flipped = fromBits ^ toBits;
      const mode = ((ownBits & ~flipped) | (toBits & flipped)).toString(8);
      result.set(path, { ...(from.text === to.text ? own : to), mode });
    }
  }
  return result;
}
