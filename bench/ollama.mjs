// Needs ROUTER_OLLAMA_URL and ROUTER_OLLAMA_MODEL. Our figure is from Ollama 0.24.0 on one thread. To import SmolLM2,
// put its Hugging Face files in a folder with this Modelfile, and run `ollama create smollm2`:
//
//   FROM .
//   TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
//   {{ .Content }}<|im_end|>
//   {{ end }}<|im_start|>assistant
//   """
//   PARAMETER stop <|im_end|>
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { parse } from "yaml";
import { median, ms, ROOT, report, rig } from "./rig.mjs";
import { unseenPrompt } from "./wrapper.mjs";

const BLOCKS = 2;
const CALLS_PER_BLOCK = 5;
/** Room for the labels and a long sentence. */
const ORIGINAL_MAX_TOKENS = 100;

export default async function ollama() {
  const { ROUTER_OLLAMA_URL: url, ROUTER_OLLAMA_MODEL: model } = process.env;
  if (!url || !model)
    return console.log("ollama: skipped; set ROUTER_OLLAMA_URL and ROUTER_OLLAMA_MODEL to run it");
  const endpoint = { url, model, timeoutSec: 300, keepAlive: "5m" };
  const buckets = parse(readFileSync(join(ROOT, "models.yaml"), "utf8")).buckets.map((bucket) => ({
    name: bucket.name,
    goodFor: bucket.good_for,
  }));
  const { labelByOllama } = await importSource("src/classify/ollama-stage.ts");
  const askOurs = async (prompt) => {
    const reply = await labelByOllama(endpoint, buckets, prompt);
    if (!reply.ok) throw new Error(reply.message);
    return {};
  };

  const ours = [];
  const original = [];
  for (let block = 0; block < BLOCKS; block++) {
    ours.push(...(await warmCalls(block, askOurs)));
    original.push(...(await warmCalls(block, (prompt) => askAsOriginal(endpoint, buckets, prompt))));
  }
  const [slow, fast] = [original, ours].map((calls) => median(calls.map(({ time }) => time)));
  const tokens = median(original.map((call) => call.tokens));
  const capped = original.filter((call) => call.capped).length;
  report(
    "warm Ollama call, ours / the original's style",
    fast / slow,
    0.33,
    `${ms(fast, slow)}, ${(slow / fast).toFixed(1)} times faster; its answers: ${tokens} tokens, ${capped} of ${original.length} capped`,
  );
}

/** A change of style reloads the model and evicts the prefix, so a block starts with an untimed call. */
async function warmCalls(block, ask) {
  await ask("hello");
  const calls = [];
  for (let call = 0; call < CALLS_PER_BLOCK; call++) {
    const start = performance.now();
    const answer = await ask(unseenPrompt(block * CALLS_PER_BLOCK + call));
    calls.push({ ...answer, time: performance.now() - start });
  }
  return calls;
}

/** The request comes last, so that this style has the benefit of the prefix cache too. */
async function askAsOriginal({ url, model }, buckets, request) {
  const prompt = [
    "Classify a request made to a coding agent into one of these buckets:",
    ...buckets.map(({ name, goodFor }) => `- ${name}: ${goodFor}`),
    "Answer with only this JSON object:",
    '{"bucket": "<bucket name>", "latency": "<fast or normal>", "effort": "<normal, high or max>", "reason": "<one short sentence>"}',
    `Request:\n${request}`,
  ].join("\n");
  const options = { temperature: 0, num_ctx: 4096, num_predict: ORIGINAL_MAX_TOKENS };
  const response = await fetch(`${url.replace(/\/$/, "")}/api/generate`, {
    method: "POST",
    body: JSON.stringify({ model, prompt, stream: false, format: "json", options }),
  });
  if (!response.ok) throw new Error(`Ollama answered ${response.status}: ${await response.text()}`);
  const { eval_count, done_reason } = await response.json();
  return { tokens: eval_count ?? 0, capped: done_reason !== "stop" };
}

/** In process, so that neither side is charged for starting Node. */
async function importSource(path) {
  const outfile = join((await rig()).folder, "source.cjs");
  buildSync({ entryPoints: [join(ROOT, path)], bundle: true, platform: "node", outfile });
  return (await import(pathToFileURL(outfile))).default;
}
