"""Distils two sentence encoders into one static vector for each word."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch

from bridge import Cues
from encoders import ENGLISH, MULTILINGUAL, encode, unit
from vocabulary import is_english

DIMENSIONS = 256
MULTILINGUAL_SHARE = 0.7
TRANSLATIONS = 6
TRANSLATION_TEMPERATURE = 0.03


@dataclass(frozen=True)
class Meanings:
    words: list[str]
    vectors: np.ndarray
    """Unit vectors, with the most telling dimensions first."""
    rarity: np.ndarray
    """From near 0 for a word that is in every prompt to 1 for one that is in none."""
    translations: dict[str, str]
    """For each word that is not English, the English word nearest in meaning."""


def distil_meanings(vocabulary: dict[str, str], corpus: list[Cues]) -> Meanings:
    entries, words = np.array(list(vocabulary)), np.array(list(vocabulary.values()))
    prompts_using = Counter(cue for cues in corpus for cue in cues)
    uses = np.array([prompts_using[entry] for entry in vocabulary])
    is_native = np.array([is_english(word) for word in vocabulary.values()])

    multilingual = encode(MULTILINGUAL, words.tolist())
    nearest, shares = _translate(multilingual, is_native, uses)
    # The English encoder knows programming far better, so other words borrow from their translations.
    native = encode(ENGLISH, words[is_native].tolist())
    english = np.empty((len(words), native.shape[1]), np.float32)
    english[is_native] = native
    english[~is_native] = np.einsum("wt,wtd->wd", shares, native[nearest])

    both = np.hstack([english, MULTILINGUAL_SHARE * multilingual])
    vectors = unit(_principal_components(both, importance=np.sqrt(uses + 0.1))).astype(np.float32)
    rarity = np.log(len(corpus) / (uses + 5))
    translations = dict(zip(entries[~is_native].tolist(), entries[is_native][nearest[:, 0]].tolist()))
    return Meanings(list(vocabulary), vectors, rarity / rarity.max(), translations)


def _translate(vectors: np.ndarray, is_native: np.ndarray, uses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each foreign word, its nearest English words and the share of its meaning that each has."""
    centred = torch.tensor(unit(vectors - vectors.mean(0)))
    candidates = centred[is_native].T
    # Among near synonyms, prefer those that programmers use.
    familiarity = torch.tensor(0.02 * np.log1p(np.minimum(uses[is_native], 50)), dtype=torch.float32)
    batches = [
        (batch @ candidates + familiarity).topk(TRANSLATIONS) for batch in centred[~is_native].split(2_000)
    ]
    likeness, nearest = (torch.cat(parts) for parts in zip(*batches))
    return nearest.numpy(), (likeness / TRANSLATION_TEMPERATURE).softmax(1).numpy()


def _principal_components(vectors: np.ndarray, importance: np.ndarray) -> np.ndarray:
    centred = vectors - np.average(vectors, axis=0, weights=importance)
    components = np.linalg.eigh((centred.T * importance) @ centred).eigenvectors
    return centred @ components[:, ::-1][:, :DIMENSIONS]
