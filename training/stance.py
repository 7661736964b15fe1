"""Linear scores for the three stances of a later turn."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from bridge import Cues
from corpus import STANCES, Turn
from meanings import Meanings
from model import fit_linear
from traits import describe_cues, strengths_matrix

PENALTY = 6.0
MAX_OTHER_CUES = 60_000
SPREAD = {
    "word": 2.0,
    "stem": 1.0,
    "meaning": 5.0,
    "pair": 2.5,
    "open": 1.2,
    "gram": 2.5,
    "reply": 2.5,
    "mark": 2.0,
}


@dataclass(frozen=True)
class StanceModel:
    cues: list[str]
    weights: np.ndarray
    priors: np.ndarray

    def chances(self, turns: list[Cues]) -> np.ndarray:
        return softmax(strengths_matrix(turns, self.cues) @ self.weights + self.priors, axis=1)


def fit_stances(turns: list[Turn], cues: list[Cues], meanings: Meanings) -> StanceModel:
    names, traits = describe_cues(cues, meanings, SPREAD, MAX_OTHER_CUES)
    importance = np.array([turn.importance for turn in turns], np.float32)
    truth = np.eye(len(STANCES), dtype=bool)[[turn.stance for turn in turns]]

    def losses(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        log_chances = log_softmax(scores, axis=1)
        return -log_chances[truth], np.exp(log_chances) - truth

    inputs = traits.of_prompts(strengths_matrix(cues, names))
    weights, priors = fit_linear(inputs, importance, len(STANCES), losses, PENALTY)
    return StanceModel(names, traits.cue_weights(weights), priors)
