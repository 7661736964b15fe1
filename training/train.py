"""Rebuilds the weights in assets/. Run it through train.sh."""

import argparse
from pathlib import Path

import numpy as np

from bridge import extract_cues, extract_stance_cues
from calibration import calibrate
from corpus import FOLDS, STANCES, Example, Turn, plain_edits, read_real, read_written
from meanings import Meanings, distil_meanings
from model import Model, fit_model
from padding import pad_examples
from stance import fit_stances
from vocabulary import choose_vocabulary
from weights_file import write_classifier, write_stances

ASSETS = Path(__file__).parent.parent / "assets"


def main() -> None:
    parser = argparse.ArgumentParser(prog="train.sh")
    parser.add_argument("chats", type=Path, help="real turns, in the format that README.md gives")
    parser.add_argument("--only", choices=["tiers", "stances"])
    arguments = parser.parse_args()

    written, written_turns = read_written()
    real, real_turns = read_real(arguments.chats)
    # No word of a real chat enters the vocabulary.
    vocabulary = choose_vocabulary(
        [each.prompt for each in written] + [each.prompt for each in written_turns]
    )
    meanings = distil_meanings(vocabulary, extract_cues([each.prompt for each in written], list(vocabulary)))
    if arguments.only != "stances":
        train_tiers(written + pad_examples(written) + real, meanings)
    if arguments.only != "tiers":
        train_stances(written_turns + plain_edits(written) + real_turns, meanings)


def train_tiers(examples: list[Example], meanings: Meanings) -> None:
    """The scores are calibrated on real prompts, from repositories that the fit has not seen."""
    cues = extract_cues([example.prompt for example in examples], meanings.words)
    buckets = sorted({example.bucket for example in examples})

    def fit(without: int) -> Model:
        kept = [index for index, example in enumerate(examples) if example.fold != without]
        return fit_model(
            [examples[index] for index in kept], [cues[index] for index in kept], meanings, buckets
        )

    folds = [[index for index, each in enumerate(examples) if each.fold == fold] for fold in range(FOLDS)]
    scores = np.vstack(
        [fit(fold).cut_scores([cues[index] for index in held]) for fold, held in enumerate(folds)]
    )
    tiers = np.array([examples[index].tier for held in folds for index in held])
    report("easy", -scores[:, 0], tiers == 0)
    report("hard", scores[:, 1], tiers == 2)
    write_classifier(ASSETS / "classifier.bin", calibrate(scores, tiers).fold_into(fit(FOLDS)), meanings)


def train_stances(turns: list[Turn], meanings: Meanings) -> None:
    cues = extract_stance_cues(
        [turn.prompt for turn in turns], [turn.reply for turn in turns], meanings.words
    )
    chances, stances = [], []
    for fold in range(FOLDS):
        kept = [index for index, turn in enumerate(turns) if turn.fold != fold]
        held = [index for index, turn in enumerate(turns) if turn.fold == fold]
        model = fit_stances([turns[index] for index in kept], [cues[index] for index in kept], meanings)
        chances.append(model.chances([cues[index] for index in held]))
        stances += [turns[index].stance for index in held]
    for index, name in enumerate(STANCES):
        report(name, np.vstack(chances)[:, index], np.array(stances) == index)
    write_stances(ASSETS / "stance.bin", fit_stances(turns, cues, meanings))


def report(name: str, scores: np.ndarray, truth: np.ndarray) -> None:
    ranked = truth[np.argsort(-scores)]
    found = np.cumsum(ranked)
    precision = found / np.arange(1, len(ranked) + 1)
    recall = found[precision >= 0.7].max(initial=0) / found[-1]
    average = precision[ranked].mean()
    print(f"{name}: {found[-1]} held out, average precision {average:.3f}, recall at 70% {recall:.1%}")


if __name__ == "__main__":
    main()
