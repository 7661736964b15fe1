"""Calls the TypeScript tokeniser, cues and hash, which train.sh bundles from bridge.ts."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

BUNDLE = Path(__file__).parent / ".work" / "bridge.cjs"

Cues = dict[str, float]
"""The strength of each cue. A word is its own cue; other names are KIND:DETAIL."""


def extract_cues(prompts: Sequence[str], vocabulary: Sequence[str]) -> list[Cues]:
    return _call("cues", prompts, vocabulary)


def extract_stance_cues(
    prompts: Sequence[str], replies: Sequence[str], vocabulary: Sequence[str]
) -> list[Cues]:
    return _call("stanceCues", prompts, vocabulary, replies)


def tokeniser_version() -> int:
    return _call("version", [""])[0]


def split_runs(texts: Sequence[str]) -> list[list[str]]:
    return _call("runs", texts)


def hash_keys(keys: Sequence[str]) -> list[int]:
    return _call("hash", keys)


def _call(
    operation: str, texts: Sequence[str], vocabulary: Sequence[str] = (), replies: Sequence[str] = ()
) -> Any:
    request = json.dumps(
        {"texts": list(texts), "vocabulary": list(vocabulary), "replies": list(replies)}
    ).encode()
    reply = subprocess.run(["node", BUNDLE, operation], input=request, stdout=subprocess.PIPE, check=True)
    return json.loads(reply.stdout)
