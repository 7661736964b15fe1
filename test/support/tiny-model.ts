import { createHash } from "node:crypto";
import { Ollama } from "ollama";

const [WIDTH, HIDDEN, VOCABULARY] = [64, 128, 260];
const TEMPLATE = "{{- range .Messages }}<|{{ .Role }}|>{{ .Content }}\n{{ end }}<|assistant|>";

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value) => Buffer.from(Float32Array.of(value).buffer);
const string = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const TYPES = { u32: [4, u32], i32: [5, u32], f32: [6, f32], string: [8, string] };

function key(name, type, value) {
  const [code, encode] = TYPES[type];
  const typed = Array.isArray(value)
    ? [u32(9), u32(code), u64(value.length), ...value.map(encode)]
    : [u32(code), encode(value)];
  return Buffer.concat([string(name), ...typed]);
}

/** A 470 KB llama with random weights: it talks nonsense, but the real server loads it and holds it to a schema. */
function tinyGguf(firstSeed) {
  const bytes = Array.from(
    { length: 256 },
    (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
  );
  const numbers = {
    "general.file_type": 0,
    "llama.context_length": 32_768,
    "llama.embedding_length": WIDTH,
    "llama.block_count": 2,
    "llama.feed_forward_length": HIDDEN,
    "llama.attention.head_count": 4,
    "llama.attention.head_count_kv": 4,
    "llama.rope.dimension_count": 16,
    "tokenizer.ggml.unknown_token_id": 0,
    "tokenizer.ggml.bos_token_id": 1,
    "tokenizer.ggml.eos_token_id": 2,
  };
  const keys = [
    key("general.architecture", "string", "llama"),
    ...Object.entries(numbers).map(([name, value]) => key(name, "u32", value)),
    key("llama.attention.layer_norm_rms_epsilon", "f32", 1e-5),
    key("tokenizer.ggml.model", "string", "llama"),
    key("tokenizer.ggml.tokens", "string", ["<unk>", "<s>", "</s>", ...bytes, "\u2581"]),
    key("tokenizer.ggml.scores", "f32", Array(VOCABULARY).fill(0)),
    key("tokenizer.ggml.token_type", "i32", [2, 3, 3, ...bytes.map(() => 6), 1]),
  ];
  const shapes = [
    ["token_embd", WIDTH, VOCABULARY],
    ["output_norm", WIDTH],
    ["output", WIDTH, VOCABULARY],
    ...["blk.0", "blk.1"].flatMap((block) => [
      ...["attn_norm", "ffn_norm"].map((name) => [`${block}.${name}`, WIDTH]),
      ...["q", "k", "v", "output"].map((name) => [`${block}.attn_${name}`, WIDTH, WIDTH]),
      ...["gate", "up"].map((name) => [`${block}.ffn_${name}`, WIDTH, HIDDEN]),
      [`${block}.ffn_down`, HIDDEN, WIDTH],
    ]),
  ];
  let seed = firstSeed;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return (seed / 2_147_483_647 - 0.5) * 0.04;
  };
  const tensors = shapes.map(([, rows, columns]) =>
    Buffer.from(Float32Array.from({ length: rows * (columns ?? 1) }, columns ? random : () => 1).buffer),
  );
  const infos = shapes.map(([name, ...dimensions], index) => {
    const offset = tensors.slice(0, index).reduce((sum, tensor) => sum + tensor.length, 0);
    return Buffer.concat([
      string(`${name}.weight`),
      u32(dimensions.length),
      ...dimensions.map(u64),
      u32(0),
      u64(offset),
    ]);
  });
  const header = Buffer.concat([
    Buffer.from("GGUF"),
    u32(3),
    u64(shapes.length),
    u64(keys.length),
    ...keys,
    ...infos,
  ]);
  return Buffer.concat([header, Buffer.alloc((32 - (header.length % 32)) % 32), ...tensors]);
}

export async function createTinyModel(host, model, extras = {}, seed = 1) {
  const body = tinyGguf(seed);
  const digest = `sha256:${createHash("sha256").update(body).digest("hex")}`;
  await fetch(`${host}/api/blobs/${digest}`, { method: "POST", body });
  const files = { "tiny.gguf": digest };
  await new Ollama({ host }).create({
    model,
    files,
    template: TEMPLATE,
    parameters: { num_thread: 1 },
    ...extras,
  });
}
