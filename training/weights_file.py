"""Writes the file that src/classify/builtin/weights.ts reads."""

import json
from pathlib import Path

import numpy as np

from bridge import hash_keys
from calibration import PAYOFFS
from encoders import unit
from meanings import Meanings
from model import Model

FORMAT = "cursor-auto-classifier/2"
HEADER_BYTES = 2048
MAX_FILE_BYTES = 5_000_000
SHIPPED_DIMENSIONS = 96


def write_weights(path: Path, model: Model, meanings: Meanings) -> None:
    meaning_layout, meaning_table = _table(meanings.words, _shipped_vectors(meanings), bits=4)
    cue_layout, cue_table = _table(model.cues, model.weights, bits=8)
    header = {
        "format": FORMAT,
        "buckets": model.buckets,
        "cutPriors": _rounded(model.cut_priors),
        "bucketPriors": _rounded(model.bucket_priors),
        "payoffs": _rounded(PAYOFFS),
        "meanings": {"start": HEADER_BYTES, **meaning_layout},
        "cues": {"start": HEADER_BYTES + len(meaning_table), **cue_layout},
    }
    text = json.dumps(header, separators=(",", ":")).encode()
    content = text.ljust(HEADER_BYTES) + meaning_table + cue_table
    if len(text) > HEADER_BYTES or len(content) > MAX_FILE_BYTES:
        raise SystemExit(
            "The weights are too large: lower MAX_OTHER_CUES or COMMON_WORDS, or use fewer buckets."
        )
    path.write_bytes(content)


def _rounded(numbers: np.ndarray) -> list:
    return numbers.astype(float).round(3).tolist()


def _shipped_vectors(meanings: Meanings) -> np.ndarray:
    """Rotated, so that all dimensions have a like spread and lose little to rounding."""
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(SHIPPED_DIMENSIONS,) * 2)).Q
    return unit(meanings.vectors[:, :SHIPPED_DIMENSIONS]) @ rotation * meanings.rarity[:, None]


def _table(keys: list[str], vectors: np.ndarray, bits: int) -> tuple[dict[str, int], bytes]:
    """Rows in the order of their keys' hashes, then the hashes. Of two keys with one hash, the first stays."""
    hashes, kept = np.unique(np.array(hash_keys(keys), "<i4"), return_index=True)
    # Rows must be whole 32-bit words, or their scales could not be read in place.
    vectors = np.pad(vectors[kept], ((0, 0), (0, -vectors.shape[1] % (32 // bits))))
    scales = np.maximum(np.abs(vectors).max(1, keepdims=True), 1e-12) / (2 ** (bits - 1) - 1)
    integers = np.round(vectors / scales).astype(np.int8)
    packed = integers if bits == 8 else (integers[:, 0::2] << 4) | (integers[:, 1::2] & 0xF)
    rows = np.hstack([scales.astype("<f4").view(np.int8), packed])
    return {"rows": len(hashes), "width": integers.shape[1], "bits": bits}, rows.tobytes() + hashes.tobytes()
