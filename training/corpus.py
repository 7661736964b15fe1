"""Reads the labelled prompts: our own, and real chats, which the repository does not hold."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
STANCES = ("new", "go", "fail")
FOLDS = 3

# The boundaries are built to mislead. At full weight they unteach words that are seldom misleading.
BOUNDARY_IMPORTANCE = 0.1
# The natural files are in the voice that people use.
NATURAL_IMPORTANCE = 1.5
REAL_IMPORTANCE = 3.0
WRITTEN_STANCE_IMPORTANCE = 0.5
PLAIN_EDIT_IMPORTANCE = 0.2


@dataclass(frozen=True)
class Example:
    prompt: str
    bucket: str
    tier: int
    importance: float
    fold: int | None = None
    """Of a real prompt. All of a repository's are in one fold, since they share a voice."""


@dataclass(frozen=True)
class Turn:
    """A later turn of a chat."""

    prompt: str
    reply: str
    stance: int
    importance: float
    fold: int | None = None


def read_written() -> tuple[list[Example], list[Turn]]:
    examples: dict[str, Example] = {}
    for file in [*sorted(HERE.glob("corpus/*.jsonl")), HERE / "conversational.jsonl"]:
        importance = NATURAL_IMPORTANCE if file.stem.startswith("natural-") else 1.0
        if file.stem == "boundaries":
            importance = BOUNDARY_IMPORTANCE
        for row in _rows(file):
            examples.setdefault(row["prompt"].strip().lower(), _example(row, importance))
    files = sorted(HERE.glob("stances/*.jsonl"))
    return list(examples.values()), [
        _turn(row, WRITTEN_STANCE_IMPORTANCE) for file in files for row in _rows(file)
    ]


def plain_edits(examples: list[Example]) -> list[Turn]:
    """Small edits stand by themselves in any chat. Those of the natural files may be corrections."""
    edits = [each.prompt for each in examples if each.bucket == "simple_code_edit" and each.importance == 1]
    return [Turn(prompt, "", STANCES.index("new"), PLAIN_EDIT_IMPORTANCE) for prompt in edits]


def read_real(file: Path) -> tuple[list[Example], list[Turn]]:
    """Without the repositories that `npm run eval` measures on."""
    held_out = (HERE / "held-out.txt").read_text().split()
    rows = [row for row in _rows(file) if row["repo"] not in held_out]
    owners = Counter(row["repo"].split("/")[0] for row in rows).most_common()
    fold_of = {owner: rank % FOLDS for rank, (owner, _) in enumerate(owners)}
    folded = [(row, fold_of[row["repo"].split("/")[0]]) for row in rows]
    # The tier of any other turn is that of work which its text does not describe.
    examples = [_example(row, REAL_IMPORTANCE, fold) for row, fold in folded if row["stance"] == "new"]
    return examples, [_turn(row, 1.0, fold) for row, fold in folded if row["turn"] > 0]


def _rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def _example(row: dict[str, Any], importance: float, fold: int | None = None) -> Example:
    return Example(row["prompt"], row["bucket"], row["tier"], importance, fold)


def _turn(row: dict[str, Any], importance: float, fold: int | None = None) -> Turn:
    return Turn(row["prompt"], row.get("last_reply") or "", STANCES.index(row["stance"]), importance, fold)
