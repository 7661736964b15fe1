import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { bestEffort } from "./private-file.ts";
import { decodeAs, detectEncoding, type Encoding } from "./text-file.ts";

interface Tail {
  text: string;
  encoding: Encoding;
}

/** The text of the last `maxBytes`, an even number, of a file. Only its start tells the encoding. */
export function readTail(file: string, maxBytes: number): Tail {
  const descriptor = openSync(file, "r");
  const read = (position: number, length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  };
  try {
    const encoding = detectEncoding(read(0, 2));
    const { size } = fstatSync(descriptor);
    const length = Math.min(size, maxBytes);
    return { text: decodeAs(encoding, read(size - length, length)), encoding };
  } finally {
    closeSync(descriptor);
  }
}

/** What to append for a line to stand by itself, though an editor changed the encoding or dropped the last newline. */
export function asNextLine(file: string, line: string): Buffer {
  let tail: Tail = { text: "", encoding: "utf-8" };
  // It may have just been rotated away.
  bestEffort(() => {
    tail = readTail(file, 2);
  });
  const { text, encoding } = tail;
  const whole = text === "" || text.endsWith("\n") ? line : `\n${line}`;
  const bytes = Buffer.from(whole, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
