import { type Bucket, findBucket, type Ladders } from "../models/ladder.ts";
import {
  collecting,
  describeProblem,
  errorMessage,
  type Problem,
  type Warn,
  warnOfProblems,
} from "../system/problem.ts";
import { askOllama, type OllamaStage } from "./ask-ollama.ts";
import type { Prediction } from "./builtin/classifier.ts";
import { builtinClassifier, labelByBuiltin, usualTier } from "./builtin-stage.ts";
import type { Classification } from "./classification.ts";
import { matchRule, type Rule } from "./fastpath.ts";
import { tierAskedBy } from "./kinds.ts";
import type { LabelCache } from "./label-cache.ts";
import { currentMemory, recall } from "./memory.ts";

/** The stages that are switched on. */
export interface Stages {
  ladders: Ladders;
  memoryFile?: string;
  fastpath?: { file: string; rules: Rule[] };
  ollama?: OllamaStage & { cache: LabelCache };
  warn: Warn;
}

/** Labels from the first stage that answers. */
export async function classify(stages: Stages, prompt: string): Promise<Classification> {
  if (!prompt) return byDefault(stages.ladders, "the prompt is empty");
  const ruled = byMemory(stages, prompt) ?? byFastPath(stages, prompt);
  if (ruled) return ruled;
  const answer = stages.ollama && (await byOllama(stages.ollama, prompt));
  if (typeof answer === "object") return answer;
  const prediction = predict(stages, prompt);
  const fallback = prediction
    ? labelByBuiltin(prompt, prediction, stages.ladders.buckets)
    : byDefault(stages.ladders, "no classifier answered");
  return { ...fallback, ollamaFault: answer };
}

function byMemory(stages: Stages, prompt: string): Classification | undefined {
  const { memoryFile, ladders, warn } = stages;
  if (!memoryFile) return undefined;
  const problems: Problem[] = [];
  const memory = collecting(problems, () => currentMemory(memoryFile, ladders.buckets));
  warnOfProblems(memory?.problems ?? problems, warn);
  const recalled = memory && recall(memory, prompt);
  const example = recalled && memory.overrides.get(recalled.match ?? "")?.examples[0];
  if (!example || prompt.startsWith(example)) return recalled;
  // A few added words can make a request far harder than the one that was corrected.
  const learned =
    tierAskedBy(findBucket(ladders.buckets, recalled.labels.bucket)?.like, recalled.labels.effort) ?? 2;
  const tierOf = (text: string): number => predict(stages, text)?.tier ?? 0;
  return tierOf(prompt) > Math.max(learned, tierOf(example)) ? undefined : recalled;
}

function byFastPath(stages: Stages, prompt: string): Classification | undefined {
  const { fastpath, ladders, warn } = stages;
  if (!fastpath) return undefined;
  const rule = matchRule(fastpath.rules, prompt, ({ id, line }) => {
    const message = `the pattern of ${id} takes too long, so the fast path is skipped; simplify it`;
    warn(describeProblem({ source: fastpath.file, line, message }));
  });
  if (!rule) return undefined;
  const bucket = findBucket(ladders.buckets, rule.labels.bucket) as Bucket;
  const mayGiveWay = !rule.always && rule.labels.effort === "normal" && bucket.like !== undefined;
  if (mayGiveWay && usualTier(bucket) === 0 && predict(stages, prompt)?.tier === 2) return undefined;
  return { labels: rule.labels, source: "fastpath", why: `rule ${rule.id}`, match: rule.id };
}

async function byOllama(
  stage: OllamaStage & { cache: LabelCache },
  prompt: string,
): Promise<Classification | string> {
  const labels = stage.cache.get(prompt, stage.warn);
  if (labels) return { labels, source: "cache", why: `labelled earlier by ${stage.endpoint.model}` };
  const answer = await askOllama(stage, prompt);
  if (typeof answer === "object") stage.cache.set(prompt, answer.labels);
  return answer;
}

function predict({ warn }: Stages, prompt: string): Prediction | undefined {
  try {
    return builtinClassifier().predict(prompt);
  } catch (error) {
    warn(`the built-in classifier failed (${errorMessage(error)}); reinstall cursor-auto-model`);
    return undefined;
  }
}

function byDefault({ defaultBucket }: Ladders, why: string): Classification {
  return { labels: { bucket: defaultBucket, latency: "normal", effort: "normal" }, source: "default", why };
}
