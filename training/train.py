"""Rebuilds assets/classifier.bin from the corpus. Run it through train.sh."""

from pathlib import Path

import numpy as np

from bridge import extract_cues
from calibration import calibrate
from corpus import Example, read_corpus
from meanings import Meanings, distil_meanings
from model import TIERS, Model, fit_model
from padding import pad_examples
from vocabulary import choose_vocabulary
from weights_file import write_weights

WEIGHTS = Path(__file__).parent.parent / "assets" / "classifier.bin"


def main() -> None:
    examples = read_corpus()
    prompts = [example.prompt for example in examples]
    buckets = sorted({example.bucket for example in examples})
    tiers = np.array([example.tier for example in examples])
    sources = np.array([example.source for example in examples])

    vocabulary = choose_vocabulary(prompts)
    print(f"{len(examples)} prompts, {len(vocabulary)} words")
    meanings = distil_meanings(vocabulary, extract_cues(prompts, list(vocabulary)))

    held_out_scores = cross_validate(examples, meanings, buckets)
    calibration = calibrate(held_out_scores, tiers)
    print(calibration)
    predicted = calibration.tiers(held_out_scores)
    for source in np.unique(sources):
        report(source, tiers[sources == source], predicted[sources == source])
    report("all, held out", tiers, predicted)

    write_weights(WEIGHTS, train(examples, meanings, buckets), meanings, calibration)
    print(f"Wrote {WEIGHTS.name}: {WEIGHTS.stat().st_size} bytes")


def train(examples: list[Example], meanings: Meanings, buckets: list[str]) -> Model:
    examples = examples + pad_examples(examples)
    cues = extract_cues([example.prompt for example in examples], meanings.words)
    return fit_model(examples, cues, meanings, buckets)


def cross_validate(examples: list[Example], meanings: Meanings, buckets: list[str]) -> np.ndarray:
    """Scores each corpus file with a model trained on the others."""
    sources = np.array([example.source for example in examples])
    scores = np.empty((len(examples), TIERS, len(buckets)))
    for source in np.unique(sources):
        model = train([example for example in examples if example.source != source], meanings, buckets)
        held_out = [example.prompt for example in examples if example.source == source]
        scores[sources == source] = model.pair_scores(extract_cues(held_out, meanings.words))
    return scores


def report(name: str, tiers: np.ndarray, predicted: np.ndarray) -> None:
    balanced = np.mean([np.mean(predicted[tiers == tier] == tier) for tier in np.unique(tiers)])
    print(
        f"{name:16} accuracy {np.mean(predicted == tiers):.1%}  balanced {balanced:.1%}"
        f"  tier 2 sent to tier 0 {np.mean(predicted[tiers == 2] == 0):.1%}"
    )


if __name__ == "__main__":
    main()
