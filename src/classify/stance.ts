import { join } from "node:path";
import { TUNING } from "../models/tuning.ts";
import { packageRoot } from "../package-root.ts";
import { scoresOf } from "./builtin/classifier.ts";
import { extractStanceCues } from "./builtin/cues.ts";
import { openWeights, type Weights } from "./builtin/weights.ts";
import { builtinClassifier } from "./builtin-stage.ts";

/** A later turn stands by itself, says to go on, or says that the last work was wrong. */
export type Stance = "new" | "go" | "fail";

/** Good news in the words of a complaint, which a bag of words cannot tell from one. */
const RELIEF =
  /^(?:\w+[,!.] )?(?:(?:that|this|it|you) (?:fixed|solved|did) it|[\w' ]{0,20}(?:not|n't|no longer) (?:broken|fail\w*|crash\w*) (?:any ?more|now))\W*(?:thanks?\W*)?$/i;

/** Opened by a chat's second turn, so that the first does not pay for it. */
let weights: Weights<{ priors: [number, number, number] }> | undefined;

/** `reply` is the end of the agent's last answer, where we saw it. */
export function stanceOf(prompt: string, reply: string, afterComplaint: boolean): Stance {
  weights ??= openWeights(join(packageRoot, "assets", "stance.bin"));
  const { header, cues } = weights;
  const scores = scoresOf(extractStanceCues(prompt, reply, cues.has), cues);
  const odds = (index: 0 | 1 | 2): number => Math.exp(header.priors[index] + (scores[index] as number));
  const [go, fail] = [odds(1), odds(2) * (afterComplaint ? TUNING.complaintAgain : 1)];
  const total = odds(0) + go + fail;
  const { tier, familiar } = builtinClassifier().predict(prompt);
  const sure = fail >= TUNING.easyComplaint * total;
  // With nothing to go by, the chat is best left on its model.
  if (RELIEF.test(prompt) || (!familiar && !(sure && /[\p{L}]{2}.*\s/su.test(prompt)))) return "go";
  if (sure || (fail >= TUNING.complaint * total && tier > 0)) return "fail";
  return go >= TUNING.approval * total ? "go" : "new";
}
