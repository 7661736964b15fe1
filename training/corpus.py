"""Reads the labelled prompts."""

import json
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
FILES = [*sorted(HERE.glob("corpus/*.jsonl")), HERE / "conversational.jsonl"]

# These files are in the voice that people use, so they count for more and they calibrate the model.
NATURAL = [file.stem for file in FILES if file.stem.startswith("natural-")]

# The boundaries are built to mislead. At full weight they unteach words that are seldom misleading.
IMPORTANCE = {"boundaries": 0.1} | dict.fromkeys(NATURAL, 1.5)


@dataclass(frozen=True)
class Example:
    prompt: str
    bucket: str
    tier: int
    source: str
    """The corpus file. Each has its own voice, so cross-validation holds out one at a time."""
    importance: float


def read_corpus() -> list[Example]:
    examples: dict[str, Example] = {}
    for file in FILES:
        for line in file.read_bytes().splitlines():
            row = json.loads(line)
            example = Example(
                row["prompt"], row["bucket"], row["tier"], file.stem, IMPORTANCE.get(file.stem, 1.0)
            )
            examples.setdefault(example.prompt.strip().lower(), example)
    return list(examples.values())
