import { describeLabels } from "../models/labels.ts";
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
import { namedBriefs } from "./brief.ts";
import type { Prediction } from "./builtin/classifier.ts";
import { findRequest } from "./builtin/template.ts";
import { builtinClassifier, isWithinBounds, labelByBuiltin, usualTier } from "./builtin-stage.ts";
import type { Classification, OllamaFault } from "./classification.ts";
import { matchRule, type Rule } from "./fastpath.ts";
import { tierAskedBy } from "./kinds.ts";
import type { LabelCache } from "./label-cache.ts";
import { currentMemory, recall } from "./memory.ts";

/** The stages that are switched on. */
export interface Stages {
  ladders: Ladders;
  /** The folder in which a prompt may name a brief. */
  workspace: string;
  memoryFile?: string;
  fastpath?: { file: string; rules: Rule[] };
  ollama?: OllamaStage & { cache: LabelCache };
  warn: Warn;
}

/** In tiers. A mere rewording moves the estimate by less. */
const HARDER_BY = 0.25;

/** Labels from the first stage that answers. */
export async function classify(stages: Stages, prompt: string): Promise<Classification> {
  if (!prompt) return byDefault(stages.ladders, "the prompt is empty");
  const request = findRequest(prompt).trim();
  const ruled = byMemory(stages, prompt) ?? byFastPath(stages, prompt, request) ?? byBrief(stages, request);
  if (ruled) return ruled;
  const answer = stages.ollama && (await byOllama(stages.ollama, request));
  if (answer && "labels" in answer) return stages.ollama?.patient ? answer : bounded(stages, prompt, answer);
  return { ...byBuiltin(stages, prompt, predict(stages, prompt)), ollamaFault: answer };
}

/** Whether one of the user's own rules or learned routes speaks for a prompt. */
export function isRuledByUser(stages: Stages, prompt: string): boolean {
  return Boolean(
    (byMemory(stages, prompt) ?? byFastPath(stages, prompt, findRequest(prompt).trim()))?.byUser,
  );
}

/** A model's labels, or the built-in classifier's where it rules them out. */
export function bounded(stages: Stages, prompt: string, advice: Classification): Classification {
  const prediction = predict(stages, prompt);
  if (!prediction || isWithinBounds(advice.labels, prediction, stages.ladders)) return advice;
  const { labels, why } = labelByBuiltin(prompt, prediction, stages.ladders);
  return { ...advice, labels, why: `${why}, so not ${describeLabels(advice.labels)} (${advice.why})` };
}

function byBuiltin({ ladders }: Stages, prompt: string, prediction: Prediction | undefined): Classification {
  return prediction
    ? labelByBuiltin(prompt, prediction, ladders)
    : byDefault(ladders, "no classifier answered");
}

/** Only the built-in classifier reads a brief, so that no file's text leaves this process. */
function byBrief(stages: Stages, request: string): Classification | undefined {
  const briefs = namedBriefs(request, stages.workspace);
  if (briefs.length === 0) return undefined;
  const chanceOfHard = (text: string): number => predict(stages, text)?.chances[2] ?? 0;
  const [hardest = request] = [request, ...briefs.filter(Boolean)].sort(
    (a, b) => chanceOfHard(b) - chanceOfHard(a),
  );
  const prediction = predict(stages, hardest);
  // We see only its opening, or nothing, which cannot show that the work is easy.
  const found = byBuiltin(stages, hardest, prediction && { ...prediction, tier: prediction.tier || 1 });
  return briefs.some(Boolean) ? { ...found, why: `with the file that it names, ${found.why}` } : found;
}

function byMemory(stages: Stages, prompt: string): Classification | undefined {
  const { memoryFile, ladders, warn } = stages;
  if (!memoryFile) return undefined;
  const problems: Problem[] = [];
  const memory = collecting(problems, () => currentMemory(memoryFile, ladders.buckets));
  warnOfProblems(memory?.problems ?? problems, warn);
  const match = memory && recall(memory, prompt);
  const recalled = match && { ...match, byUser: true };
  const example = recalled && memory.overrides.get(recalled.match ?? "")?.examples[0];
  if (!example || prompt.startsWith(example)) return recalled;
  // A few added words can make a request far harder than the one that was corrected.
  const learned =
    tierAskedBy(findBucket(ladders.buckets, recalled.labels.bucket)?.like, recalled.labels.effort) ?? 2;
  const expectedTier = (text: string): number => {
    const [, ordinary, hard] = predict(stages, text)?.chances ?? [1, 0, 0];
    return ordinary + 2 * hard;
  };
  return expectedTier(prompt) > Math.max(learned + 0.5, expectedTier(example) + HARDER_BY)
    ? undefined
    : recalled;
}

/** A rule may be written for the request, or for the template around it. */
function byFastPath(stages: Stages, prompt: string, request: string): Classification | undefined {
  const { fastpath, ladders, warn } = stages;
  if (!fastpath) return undefined;
  const onRunaway = ({ id, line }: Rule): void => {
    const message = `the pattern of ${id} takes too long, so the fast path is skipped; simplify it`;
    warn(describeProblem({ source: fastpath.file, line, message }));
  };
  const rule =
    matchRule(fastpath.rules, prompt, onRunaway) ??
    (request === prompt ? undefined : matchRule(fastpath.rules, request, onRunaway));
  if (!rule) return undefined;
  const bucket = findBucket(ladders.buckets, rule.labels.bucket) as Bucket;
  const mayGiveWay = !rule.always && rule.labels.effort === "normal" && bucket.like !== undefined;
  if (mayGiveWay && usualTier(bucket) === 0 && predict(stages, prompt)?.tier === 2) return undefined;
  const { labels, id, byUser } = rule;
  return { labels, source: "fastpath", why: `rule ${id}`, match: id, byUser };
}

async function byOllama(
  stage: OllamaStage & { cache: LabelCache },
  prompt: string,
): Promise<Classification | OllamaFault> {
  const labels = stage.cache.get(prompt, stage.warn);
  if (labels) return { labels, source: "cache", why: `labelled earlier by ${stage.endpoint.model}` };
  const answer = await askOllama(stage, prompt);
  if ("labels" in answer) stage.cache.set(prompt, answer.labels);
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
