"""Rebuilds assets/classifier.bin from the corpus. Run it through train.sh."""

from pathlib import Path

import numpy as np

from bridge import extract_cues
from calibration import TIER_SHARES, calibrate
from corpus import NATURAL, Example, read_corpus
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

    vocabulary = choose_vocabulary(prompts)
    print(f"{len(examples)} prompts, {len(vocabulary)} words")
    meanings = distil_meanings(vocabulary, extract_cues(prompts, list(vocabulary)))

    held_out = {source: hold_out(source, examples, meanings, buckets) for source in NATURAL}
    held_out["all, held out"] = everything = tuple(map(np.concatenate, zip(*held_out.values())))
    calibration = calibrate(*everything)
    print(calibration)
    for name, (scores, tiers) in held_out.items():
        report(name, tiers, calibration.tiers(scores))

    write_weights(WEIGHTS, calibration.fold_into(train(examples, meanings, buckets)), meanings)
    print(f"Wrote {WEIGHTS.name}: {WEIGHTS.stat().st_size} bytes")


def train(examples: list[Example], meanings: Meanings, buckets: list[str]) -> Model:
    examples = examples + pad_examples(examples)
    cues = extract_cues([example.prompt for example in examples], meanings.words)
    return fit_model(examples, cues, meanings, buckets)


def hold_out(
    source: str, examples: list[Example], meanings: Meanings, buckets: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The scores of one corpus file from a model trained on the others, and its true tiers."""
    model = train([example for example in examples if example.source != source], meanings, buckets)
    prompts, tiers = zip(*((each.prompt, each.tier) for each in examples if each.source == source))
    return model.cut_scores(extract_cues(prompts, meanings.words)), np.array(tiers)


def report(name: str, tiers: np.ndarray, predicted: np.ndarray) -> None:
    """Accuracy is weighted to the tiers' shares in real use."""
    recalls = np.array([np.mean(predicted[tiers == tier] == tier) for tier in range(TIERS)])
    print(
        f"{name:20} accuracy {recalls @ TIER_SHARES:.1%}  balanced {recalls.mean():.1%}"
        f"  tier 2 sent to tier 0 {np.mean(predicted[tiers == 2] == 0):.1%}"
    )


if __name__ == "__main__":
    main()
