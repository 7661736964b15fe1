"""Turns scores into the chances that hold in real use."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from model import CUTS, Model, above_cuts, cut_losses

# How often people need each tier. The corpus has other shares.
TIER_SHARES = np.array([0.34, 0.54, 0.12])


@dataclass(frozen=True)
class Calibration:
    """A slope and a shift for the score of each cut."""

    slopes: np.ndarray
    shifts: np.ndarray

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
