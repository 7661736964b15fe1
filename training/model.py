"""Linear scores for two cuts, "above tier 0" and "above tier 1", and for each bucket given the tier."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator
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
MAX_OTHER_CUES = 24_000
SPREAD = {"word": 1.75, "stem": 1.75, "meaning": 2.0, "pair": 2.5, "ask": 1.2, "pasted": 1.5, "size": 2.0}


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
    cues, traits = describe_cues(prompts, meanings, SPREAD, MAX_OTHER_CUES)
    inputs = traits.of_prompts(strengths_matrix(prompts, cues))
    importance = np.array([example.importance for example in examples], np.float32)
    tiers = np.array([example.tier for example in examples])
    is_above = above_cuts(tiers)
    is_bucket = np.array([example.bucket for example in examples])[:, None] == np.array(buckets)
    pair_counts = np.array([is_bucket[tiers == tier].sum(0) for tier in range(TIERS)])
    pair_scores = np.log(pair_counts + 0.01, dtype=np.float32)
    truth = np.hstack([is_above, is_bucket])

    def losses(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cut_scores, bucket_scores = np.hsplit(scores, [CUTS])
        log_chances = log_softmax(bucket_scores + pair_scores[tiers], axis=1)
        loss = cut_losses(cut_scores, is_above).sum(1) - log_chances[is_bucket]
        return loss, np.hstack([expit(cut_scores), np.exp(log_chances)]) - truth

    weights, bias = fit_linear(inputs, importance, truth.shape[1], losses, PENALTY)
    bucket_priors = np.where(pair_counts < MIN_PAIR_EXAMPLES, RULED_OUT, pair_scores + bias[CUTS:])
    return Model(buckets, cues, traits.cue_weights(weights), bias[:CUTS], bucket_priors)


def fit_linear(
    inputs: LinearOperator,
    importance: np.ndarray,
    outputs: int,
    losses: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    penalty: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and the bias. From the scores, `losses` gives each example's loss and its gradient."""
    # Centred inputs let the fit converge several times sooner.
    centre = inputs.T @ np.full(len(importance), 1 / len(importance), np.float32)

    def unpack(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = flat.reshape(-1, outputs).astype(np.float32)
        return rows[1:], rows[0] - centre @ rows[1:]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = unpack(flat)
        each, slopes = losses(inputs @ weights + bias)
        errors = slopes * importance[:, None]
        gradient = np.vstack([errors.sum(0), inputs.T @ errors - np.outer(centre, errors.sum(0))])
        return importance.astype(float) @ each + penalty / 2 * flat @ flat, gradient.ravel() + penalty * flat

    start = np.zeros((1 + len(centre)) * outputs)
    options = {"maxiter": ITERATIONS, "maxcor": 5}
    return unpack(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x)


def above_cuts(tiers: np.ndarray) -> np.ndarray:
    return tiers[:, None] > np.arange(CUTS)


def cut_losses(scores: np.ndarray, is_above: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, np.where(is_above, -scores, scores))
