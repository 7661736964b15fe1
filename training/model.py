"""Linear scores for two cuts, "above tier 0" and "above tier 1", and for each bucket given the tier."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from bridge import Cues
from corpus import Example
from meanings import Meanings
from traits import describe_cues, strengths_matrix

TIERS = 3
CUTS = TIERS - 1
PENALTY = 1.25
ITERATIONS = 80
# A bucket that the corpus hardly ever has at some tier would be served by a model of another tier.
MIN_PAIR_EXAMPLES = 20
RULED_OUT = -99.0


@dataclass(frozen=True)
class Model:
    buckets: list[str]
    cues: list[str]
    weights: np.ndarray
    """A row for each cue; the columns are the cuts, then the buckets."""
    cut_priors: np.ndarray
    bucket_priors: np.ndarray
    """A row for each tier."""

    def cut_scores(self, prompts: list[Cues]) -> np.ndarray:
        return strengths_matrix(prompts, self.cues) @ self.weights[:, :CUTS] + self.cut_priors


def fit_model(examples: list[Example], prompts: list[Cues], meanings: Meanings, buckets: list[str]) -> Model:
    cues, traits = describe_cues(prompts, meanings)
    inputs = traits.of_prompts(strengths_matrix(prompts, cues))
    # Centred inputs let the fit converge several times sooner.
    centre = inputs.T @ np.full(len(examples), 1 / len(examples), np.float32)

    importance = np.array([example.importance for example in examples], np.float32)
    tiers = np.array([example.tier for example in examples])
    is_above = above_cuts(tiers)
    is_bucket = np.array([example.bucket for example in examples])[:, None] == np.array(buckets)
    pair_counts = np.array([is_bucket[tiers == tier].sum(0) for tier in range(TIERS)])
    pair_scores = np.log(pair_counts + 0.01, dtype=np.float32)
    truth = np.hstack([is_above, is_bucket])

    def unpack(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = flat.reshape(-1, truth.shape[1]).astype(np.float32)
        return rows[1:], rows[0] - centre @ rows[1:]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = unpack(flat)
        cut_scores, bucket_scores = np.hsplit(inputs @ weights + bias, [CUTS])
        log_chances = log_softmax(bucket_scores + pair_scores[tiers], axis=1)
        loss = importance.astype(float) @ (cut_losses(cut_scores, is_above).sum(1) - log_chances[is_bucket])
        errors = (np.hstack([expit(cut_scores), np.exp(log_chances)]) - truth) * importance[:, None]
        gradient = np.vstack([errors.sum(0), inputs.T @ errors - np.outer(centre, errors.sum(0))])
        return loss + PENALTY / 2 * flat @ flat, gradient.ravel() + PENALTY * flat

    start = np.zeros((1 + len(centre)) * truth.shape[1])
    options = {"maxiter": ITERATIONS, "maxcor": 5}
    weights, bias = unpack(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x)
    bucket_priors = np.where(pair_counts < MIN_PAIR_EXAMPLES, RULED_OUT, pair_scores + bias[CUTS:])
    return Model(buckets, cues, traits.cue_weights(weights), bias[:CUTS], bucket_priors)


def above_cuts(tiers: np.ndarray) -> np.ndarray:
    return tiers[:, None] > np.arange(CUTS)


def cut_losses(scores: np.ndarray, is_above: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, np.where(is_above, -scores, scores))
