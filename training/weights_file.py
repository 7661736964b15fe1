"""Writes the file that src/classify/builtin/weights.ts reads."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from bridge import hash_keys, tokeniser_version
from encoders import unit
from meanings import Meanings
from model import Model
from stance import StanceModel

FORMAT = "cursor-auto-classifier/3"
HEADER_BYTES = 2048
SHIPPED_DIMENSIONS = 96


def write_classifier(path: Path, model: Model, meanings: Meanings) -> None:
    fields = {
        "buckets": model.buckets,
        "cutPriors": _rounded(model.cut_priors),
        "bucketPriors": _rounded(model.bucket_priors),
    }
    tables = {
        "meanings": _table(meanings.words, _shipped_vectors(meanings), bits=4),
        "cues": _table(model.cues, model.weights, bits=8),
    }
    _write(path, fields, tables)


def write_stances(path: Path, model: StanceModel) -> None:
    _write(path, {"priors": _rounded(model.priors)}, {"cues": _table(model.cues, model.weights, bits=8)})


def _write(path: Path, fields: Mapping[str, object], tables: dict[str, tuple[dict[str, int], bytes]]) -> None:
    header = {"format": FORMAT, "tokeniser": tokeniser_version(), **fields}
    body = b""
    for name, (layout, content) in tables.items():
        header[name] = {"start": HEADER_BYTES + len(body), **layout}
        body += content
    text = json.dumps(header, separators=(",", ":")).encode()
    if len(text) > HEADER_BYTES:
        raise SystemExit("The header is too large: use fewer buckets.")
    path.write_bytes(text.ljust(HEADER_BYTES) + body)
    print(f"Wrote {path.name}: {path.stat().st_size} bytes")


def _rounded(numbers: np.ndarray) -> list:
    return numbers.astype(float).round(3).tolist()


def _shipped_vectors(meanings: Meanings) -> np.ndarray:
    """Rotated, so that all dimensions have a like spread and lose little to rounding."""
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(SHIPPED_DIMENSIONS,) * 2)).Q
    return unit(meanings.vectors[:, :SHIPPED_DIMENSIONS]) @ rotation * meanings.rarity[:, None]


def _table(keys: list[str], vectors: np.ndarray, bits: int) -> tuple[dict[str, int], bytes]:
    """Rows in the order of their keys' hashes, then the hashes. Of two keys with one hash, one stays."""
    hashes, kept = np.unique(np.array(hash_keys(keys), "<i4"), return_index=True)
    # Rows must be whole 32-bit words, or their scales could not be read in place.
    vectors = np.pad(vectors[kept], ((0, 0), (0, -vectors.shape[1] % (32 // bits))))
    scales = np.maximum(np.abs(vectors).max(1, keepdims=True), 1e-12) / (2 ** (bits - 1) - 1)
    integers = np.round(vectors / scales).astype(np.int8)
    packed = integers if bits == 8 else (integers[:, 0::2] << 4) | (integers[:, 1::2] & 0xF)
    rows = np.hstack([scales.astype("<f4").view(np.int8), packed])
    return {"rows": len(hashes), "width": integers.shape[1], "bits": bits}, rows.tobytes() + hashes.tobytes()
