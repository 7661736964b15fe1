import { sampleText } from "../classify/builtin/sample.ts";
import type { Needs } from "../models/market.ts";

const PICTURE = /\w\.(png|jpe?g|gif|webp|bmp|heic)\b|\[image\b|data:image\//i;

/** On the low side for English, so that code and other scripts fit too. */
const BYTES_PER_TOKEN = 3;

export function needsOf(prompt: string, hasAttachedPictures = false): Needs {
  return {
    pictures: hasAttachedPictures || PICTURE.test(sampleText(prompt, 20_000)),
    tokens: Math.ceil(Buffer.byteLength(prompt) / BYTES_PER_TOKEN),
  };
}
