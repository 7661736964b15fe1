import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { JsonObject } from "../system/json.ts";
import type { Circumstances } from "../turn/decide.ts";
import { objectIn } from "./peer.ts";

/** Our key in `_meta`: a client may send `stronger` in it, and our note on a turn has the route there. */
export const META_KEY = "cursor-auto";

/** What routing needs from the blocks of a `session/prompt`. A file that is attached counts as named. */
export function readPrompt(params: JsonObject, cwd: string): Circumstances & { text: string } {
  const blocks = (Array.isArray(params.prompt) ? params.prompt : []).map(objectIn);
  const resources = blocks.map((block) =>
    block.type === "resource_link" ? block : objectIn(block.resource),
  );
  const typed = blocks.map(({ text }) => (typeof text === "string" ? text : "")).join(" ");
  const pieces = blocks.map(({ text }, index) => {
    if (typeof text === "string") return text;
    const name = fileNameIn(resources[index]?.uri, cwd);
    return name && !typed.includes(name) ? `@${name}` : "";
  });
  return {
    text: pieces.filter(Boolean).join(" "),
    hasPictures: blocks.some(({ type }) => type === "image"),
    attachedBytes: resources.reduce((sum, { text }) => sum + (typeof text === "string" ? text.length : 0), 0),
    stronger: objectIn(objectIn(params._meta)[META_KEY]).stronger === true,
  };
}

function fileNameIn(uri: unknown, cwd: string): string | undefined {
  try {
    return relative(cwd, fileURLToPath(String(uri)));
  } catch {
    return undefined;
  }
}
