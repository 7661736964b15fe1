"""Turns scores into honest chances, and chances into a tier."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

# Chosen by cross-validation. Tier 2 needs less certainty than tier 0, since too weak a model costs more.
THRESHOLDS = {"easy": 0.5, "hard": 0.4, "maybeHard": 0.2}


@dataclass(frozen=True)
class Calibration:
    temperature: float

    def chances(self, pair_scores: np.ndarray) -> np.ndarray:
        return softmax(pair_scores / self.temperature, axis=(1, 2)).sum(2)

    def tiers(self, pair_scores: np.ndarray) -> np.ndarray:
        """The rule of chooseTier in decision.ts."""
        easy, _, hard = self.chances(pair_scores).T
        surely_easy = (easy > THRESHOLDS["easy"]) & (hard <= THRESHOLDS["maybeHard"])
        return np.select([hard > THRESHOLDS["hard"], surely_easy], [2, 0], default=1)


def calibrate(held_out_scores: np.ndarray, tiers: np.ndarray) -> Calibration:
    def log_loss(temperature: float) -> float:
        chances = Calibration(temperature).chances(held_out_scores)
        return -np.log(chances[np.arange(len(tiers)), tiers]).mean()

    return Calibration(float(minimize_scalar(log_loss, bounds=(0.5, 3), method="bounded").x))
