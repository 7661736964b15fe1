"""Ties the weights of related cues together.

The fit learns weights for traits: being a certain cue, having a certain stem, lying along a
dimension of meaning. A cue's weights are the sum over its traits, so a word that the corpus never
uses still gets weights from its stem and meaning, and the run time needs one look-up for it.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from bridge import Cues
from meanings import Meanings
from vocabulary import FIRST_UNSPACED_LETTER

MIN_PROMPTS = 2
STEM_CHARS = 5


@dataclass(frozen=True)
class Traits:
    """A row for each cue in both matrices."""

    named: sparse.csr_array
    meaning: np.ndarray

    def cue_weights(self, trait_weights: np.ndarray) -> np.ndarray:
        split = self.named.shape[1]
        return self.named @ trait_weights[:split] + self.meaning @ trait_weights[split:]

    def of_prompts(self, strengths: sparse.csr_array) -> LinearOperator:
        """A row for each prompt. The dense half stays apart, which makes products much faster."""
        named, meaning = strengths @ self.named, strengths @ self.meaning
        forward = Traits(named, meaning).cue_weights

        def backward(errors: np.ndarray) -> np.ndarray:
            return np.concatenate([named.T @ errors, meaning.T @ errors])

        shape = (named.shape[0], named.shape[1] + meaning.shape[1])
        return LinearOperator(shape, forward, backward, forward, np.float32, backward)


def describe_cues(
    prompts: list[Cues], meanings: Meanings, spread: dict[str, float], max_others: int
) -> tuple[list[str], Traits]:
    """The cues that get weights, beginning with the whole vocabulary, and their traits.

    A wider spread lets the weights of a kind of trait grow further under the one penalty.
    """
    uses = Counter(cue for cues in prompts for cue in cues)
    # Any other word would join the run time's vocabulary, and change how it splits text.
    known = set(meanings.words)
    others = [
        cue
        for cue, count in uses.most_common()
        if count >= MIN_PROMPTS and cue not in known and (":" in cue or len(cue) == 1)
    ]
    cues = meanings.words + others[:max_others]

    named = [_named_traits(cue, uses[cue], len(prompts), meanings.translations, spread) for cue in cues]
    trait_uses: Counter[str] = Counter()
    for cue, traits in zip(cues, named):
        trait_uses.update(dict.fromkeys(traits, uses[cue]))
    names = [trait for trait, count in trait_uses.items() if count >= MIN_PROMPTS]

    meaning = np.zeros((len(cues), meanings.vectors.shape[1]), np.float32)
    meaning[: len(meanings.words)] = spread["meaning"] * meanings.rarity[:, None] * meanings.vectors
    return cues, Traits(strengths_matrix(named, names), meaning)


def _named_traits(
    cue: str, uses: int, prompt_count: int, translations: dict[str, str], spread: dict[str, float]
) -> Cues:
    kind, detail = cue.split(":", 1) if ":" in cue else ("word", cue)
    # Common words mostly tell one writer from another, so they are held back.
    rarity = 1.0 if kind in ("size", "mark") else min(1.2, 0.2 + np.log(prompt_count / (uses + 1)) / 5)
    traits = {cue: spread[kind] * rarity}
    if kind == "word":
        stems = list(cue) if cue >= FIRST_UNSPACED_LETTER else [cue[:STEM_CHARS]]
        traits |= {f"stem:{stem}": spread["stem"] * rarity / len(stems) ** 0.5 for stem in stems}
    # A foreign word shares in what its English translation learns, for which there are more examples.
    if kind != "gram" and (english := translations.get(detail)):
        shared = [english, f"stem:{english[:STEM_CHARS]}"] if kind == "word" else [f"{kind}:{english}"]
        traits |= dict.fromkeys(shared, traits[cue])
    return traits


def strengths_matrix(rows: list[Cues], names: list[str]) -> sparse.csr_array:
    column_of = {name: column for column, name in enumerate(names)}
    cells = [
        (strength, row, column_of[name])
        for row, strengths in enumerate(rows)
        for name, strength in strengths.items()
        if name in column_of
    ]
    strengths, *places = zip(*cells)
    return sparse.csr_array((strengths, tuple(places)), shape=(len(rows), len(names)), dtype=np.float32)
