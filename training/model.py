"""A log-linear model of the pair (tier, bucket): score = tier score + bucket score + pair prior."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from bridge import Cues
from corpus import Example
from meanings import Meanings
from traits import describe_cues, strengths_matrix

TIERS = 3
PENALTY = 2.5
ITERATIONS = 60
UNSEEN_PAIR_COUNT = 0.02
# Tiers are ordered, so most evidence should move a prompt between the ends, not towards the middle.
TIER_SPREAD = (1.0, 0.25, 1.0)


@dataclass(frozen=True)
class Model:
    buckets: list[str]
    cues: list[str]
    weights: np.ndarray
    """A row for each cue; the columns are the tiers, then the buckets."""
    pair_prior: np.ndarray

    def pair_scores(self, prompts: list[Cues]) -> np.ndarray:
        return _pair_scores(strengths_matrix(prompts, self.cues) @ self.weights, self.pair_prior)


def fit_model(examples: list[Example], prompts: list[Cues], meanings: Meanings, buckets: list[str]) -> Model:
    cues, traits = describe_cues(prompts, meanings)
    inputs = traits.of_prompts(strengths_matrix(prompts, cues))
    # Centred inputs let the fit converge several times sooner.
    centre = inputs.T @ np.full(len(examples), 1 / len(examples), np.float32)

    truth = np.zeros((len(examples), TIERS, len(buckets)), np.float32)
    for row, example in enumerate(examples):
        truth[row, example.tier, buckets.index(example.bucket)] = 1
    # Every tier counts the same, however many examples the corpus happens to have of it.
    importance = np.array([example.importance for example in examples], np.float32)
    tier_totals = importance @ truth.sum(2)
    importance *= truth.sum(2) @ (tier_totals.mean() / tier_totals)
    pair_counts = np.tensordot(importance, truth, 1) + UNSEEN_PAIR_COUNT
    pair_prior = np.log(pair_counts / pair_counts.sum())

    spread = np.array([*TIER_SPREAD, *[1.0] * len(buckets)], np.float32)

    def unpack(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = flat.reshape(-1, len(spread)).astype(np.float32)
        weights = rows[1:] * spread
        return weights, rows[0] - centre @ weights

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = unpack(flat)
        chances = softmax(_pair_scores(inputs @ weights + bias, pair_prior), axis=(1, 2))
        pair_errors = (chances - truth) * importance[:, None, None]
        errors = np.hstack([pair_errors.sum(2), pair_errors.sum(1)])
        gradient = np.vstack([errors.sum(0), (inputs.T @ errors - np.outer(centre, errors.sum(0))) * spread])
        loss = -importance.astype(float) @ np.log(chances[truth == 1] + 1e-30)
        return loss + PENALTY / 2 * flat @ flat, gradient.ravel() + PENALTY * flat

    start = np.zeros((1 + len(centre)) * len(spread))
    options = {"maxiter": ITERATIONS, "maxcor": 5}
    weights, bias = unpack(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x)
    return Model(buckets, cues, traits.cue_weights(weights), _pair_scores(bias[None], pair_prior)[0])


def _pair_scores(scores: np.ndarray, pair_prior: np.ndarray) -> np.ndarray:
    return scores[:, :TIERS, None] + scores[:, None, TIERS:] + pair_prior
