"""Reads the labelled prompts."""

import json
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
FILES = [*sorted(HERE.glob("corpus/*.jsonl")), HERE / "conversational.jsonl"]

# These prompts are built to mislead. At full weight they unteach words that are seldom misleading.
IMPORTANCE = {"boundaries": 0.25}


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
