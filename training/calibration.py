"""Turns scores into the chances that hold in real use, and chances into a tier."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from model import CUTS, TIERS, Model, above_cuts, cut_losses

# How often people need each tier. The corpus has other shares.
TIER_SHARES = np.array([0.34, 0.54, 0.12])

# By the tier chosen, then the tier needed. A right answer earns what it adds to accuracy and to
# balanced accuracy, so more for a rarer tier. Only the cheapest model for the hardest work is fined.
PAYOFFS = np.diag(1 + 1 / (TIERS * TIER_SHARES))
PAYOFFS[0, 2] = -PAYOFFS[2, 2]


@dataclass(frozen=True)
class Calibration:
    """A slope and a shift for the score of each cut."""

    slopes: np.ndarray
    shifts: np.ndarray

    def tiers(self, cut_scores: np.ndarray) -> np.ndarray:
        """The rule of decision.ts."""
        not_easy, hard = np.minimum.accumulate(expit(cut_scores * self.slopes + self.shifts), axis=1).T
        return (PAYOFFS @ [1 - not_easy, not_easy - hard, hard]).argmax(0)

    def fold_into(self, model: Model) -> Model:
        weights = model.weights.copy()
        weights[:, :CUTS] *= self.slopes
        return replace(model, weights=weights, cut_priors=model.cut_priors * self.slopes + self.shifts)


def calibrate(held_out_scores: np.ndarray, tiers: np.ndarray) -> Calibration:
    importance = (TIER_SHARES / np.bincount(tiers))[tiers]

    def loss(flat: np.ndarray) -> float:
        slopes, shifts = flat.reshape(2, CUTS)
        return importance @ cut_losses(held_out_scores * slopes + shifts, above_cuts(tiers)).sum(1)

    return Calibration(*minimize(loss, np.zeros(2 * CUTS)).x.reshape(2, CUTS))
