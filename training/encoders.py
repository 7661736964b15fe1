"""Runs the pretrained sentence encoders, remembering their answers between runs."""

import pickle
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"

CACHE = Path(__file__).parent / ".work"
BATCH_SIZE = 256
MAX_TOKENS = 64


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def encode(encoder: str, texts: list[str]) -> np.ndarray:
    """One unit vector for each text."""
    cache_file = CACHE / f"{Path(encoder).name}.pickle"
    known = pickle.loads(cache_file.read_bytes()) if cache_file.exists() else {}
    missing = sorted(set(texts) - known.keys())
    if missing:
        known |= _run(encoder, missing)
        cache_file.write_bytes(pickle.dumps(known))
    return unit(np.stack([known[text] for text in texts]))


@torch.inference_mode()
def _run(encoder: str, texts: list[str]) -> dict[str, np.ndarray]:
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    model = AutoModel.from_pretrained(encoder).eval()
    # Batches of like length waste no time on padding.
    texts = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    vectors: dict[str, np.ndarray] = {}
    for start in range(0, len(texts), BATCH_SIZE):
        batch = texts[start : start + BATCH_SIZE]
        tokens = tokenizer(batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        states = model(**tokens).last_hidden_state * tokens["attention_mask"].unsqueeze(-1)
        vectors.update(zip(batch, states.sum(1).numpy()))
    return vectors
