import { readFileSync } from "node:fs";
import { extname, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { SDKUserMessage } from "@cursor/sdk";
import { errorMessage, InputError } from "../../system/problem.ts";
import { MEBIBYTE, statIfPresent } from "../../system/text-file.ts";

/** What the arguments after `--` can mean to the SDK, which has no command line. */
export interface AgentFlags {
  /** Full paths. */
  images: string[];
  apiKey?: string;
  createPr: boolean;
}

const MEDIA_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};
const MAX_IMAGE_MB = 15;

const FLAGS = {
  image: { type: "string", multiple: true },
  "api-key": { type: "string" },
  "create-pr": { type: "boolean" },
  // The SDK trusts any folder.
  trust: { type: "boolean" },
} as const;

export function readAgentFlags(args: string[], cwd: string): AgentFlags {
  const { image = [], "api-key": apiKey, "create-pr": createPr = false } = parse(args);
  const images = image.map((path) => resolve(cwd, path));
  for (const source of images) {
    const stats = statIfPresent(source);
    if (!stats?.isFile() || !mediaTypeOf(source) || stats.size > MAX_IMAGE_MB * MEBIBYTE)
      throw new InputError({
        source,
        message: `--image takes a PNG, JPEG, GIF or WebP file of up to ${MAX_IMAGE_MB} MB`,
      });
  }
  return { images, apiKey, createPr };
}

export function userMessage(text: string, images: string[]): SDKUserMessage {
  return {
    text,
    images: images.map((path) => ({ data: readFileSync(path, "base64"), mimeType: mediaTypeOf(path) })),
  };
}

function parse(args: string[]): ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>["values"] {
  try {
    return parseArgs({ args, options: FLAGS }).values;
  } catch (error) {
    throw new InputError(
      `${errorMessage(error).split(". ")[0]}; after -- this transport takes only --image and --api-key, and in the cloud --create-pr`,
    );
  }
}

function mediaTypeOf(path: string): string {
  return MEDIA_TYPES[extname(path).toLowerCase()] ?? "";
}
