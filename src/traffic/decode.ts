import zlib from "node:zlib";
import { errorCode } from "../system/problem.ts";
import type { HeaderValues } from "./safe-parts.ts";

export interface Decoded {
  bytes: Buffer;
  /** There was more than this. */
  cut: boolean;
}

const NOTHING = Buffer.alloc(0);
const FRAMED = /^application\/(?:connect\+|grpc)/i;
const FRAME_HEADER_BYTES = 5;
const COMPRESSED_FLAG = 1;
/** Each costs a decompressor, and the scan shares the agent's thread. */
const MAX_COMPRESSED_FRAMES = 4096;
const SEARCH_STEPS = 12;

/** The messages in a body, or in the start of one, up to `cap` bytes in all. */
export function decodeBody(raw: Decoded, headers: HeaderValues, cap: number): Decoded[] {
  const body = (headers["content-encoding"] ?? "")
    .split(",")
    .reduceRight((packed, encoding) => decompress(packed, encoding, cap), raw);
  if (!FRAMED.test(headers["content-type"] ?? "")) return [body];
  const messages = unframe(body.bytes, headers["connect-content-encoding"] ?? headers["grpc-encoding"], cap);
  return [...messages, { bytes: NOTHING, cut: body.cut }];
}

function* unframe(body: Buffer, encoding: string | undefined, cap: number): Generator<Decoded> {
  let room = cap;
  let compressedFrames = 0;
  let at = 0;
  while (at + FRAME_HEADER_BYTES <= body.length) {
    const compressed = body.readUInt8(at) & COMPRESSED_FLAG;
    if (room <= 0 || (compressed && ++compressedFrames > MAX_COMPRESSED_FRAMES)) {
      yield { bytes: NOTHING, cut: true };
      return;
    }
    const start = at + FRAME_HEADER_BYTES;
    at = start + body.readUInt32BE(at + 1);
    const frame = { bytes: body.subarray(start, at), cut: at > body.length };
    const message = compressed ? decompress(frame, encoding ?? "gzip", room) : frame;
    if (message.bytes.length > 0 || message.cut) yield message;
    if (message.cut) return;
    room -= message.bytes.length;
  }
}

function decompress(packed: Decoded, encoding: string, cap: number): Decoded {
  const name = encoding.trim().toLowerCase();
  if (name === "" || name === "identity" || packed.bytes.length === 0) return packed;
  const whole = expand(packed.bytes, name, cap);
  if (whole === "unreadable") return { bytes: NOTHING, cut: true };
  if (whole !== "too large") return { bytes: whole, cut: packed.cut };
  // zlib gives nothing once its limit is passed, so search for the longest start that fits.
  let [fits, overflows] = [0, packed.bytes.length];
  let bytes: Buffer = NOTHING;
  for (let step = 0; step < SEARCH_STEPS && overflows - fits > 1; step++) {
    const middle = Math.floor((fits + overflows) / 2);
    const start = expand(packed.bytes.subarray(0, middle), name, cap);
    if (typeof start === "string") overflows = middle;
    else [fits, bytes] = [middle, start];
  }
  return { bytes, cut: true };
}

function expand(
  bytes: Buffer,
  encoding: string,
  maxOutputLength: number,
): Buffer | "too large" | "unreadable" {
  // These flush modes accept input that stops short.
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;
  const options = { maxOutputLength, finishFlush: Z_SYNC_FLUSH };
  try {
    if (encoding === "gzip") return zlib.gunzipSync(bytes, options);
    if (encoding === "deflate") {
      const hasZlibHeader = (bytes.readUInt8(0) & 0x0f) === 8;
      return hasZlibHeader ? zlib.inflateSync(bytes, options) : zlib.inflateRawSync(bytes, options);
    }
    if (encoding === "br")
      return zlib.brotliDecompressSync(bytes, { maxOutputLength, finishFlush: BROTLI_OPERATION_FLUSH });
    // Node 20 has no zstd.
    const { zstdDecompressSync } = zlib as { zstdDecompressSync?: typeof zlib.gunzipSync };
    if (encoding === "zstd" && zstdDecompressSync) return zstdDecompressSync(bytes, { maxOutputLength });
    return "unreadable";
  } catch (error) {
    return errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? "too large" : "unreadable";
  }
}
