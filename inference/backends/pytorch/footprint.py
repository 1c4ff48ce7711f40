"""Keeping the models small. Most of a multilingual model is a vocabulary that is hardly ever read."""

import ctypes
import gc
import hashlib
import os
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open

_vocabularies: dict[bytes, Any] = {}


class _MappedEmbedding(torch.nn.Module):
    """Converts rows as they are looked up, so only the words in use are read from the file."""

    def __init__(self, table: Any, dtype: Any) -> None:
        super().__init__()
        self.table = table
        self.dtype = dtype

    def forward(self, token_ids: Any) -> Any:
        return torch.nn.functional.embedding(token_ids, self.table).to(self.dtype)


def leave_word_vectors_on_disk(model: Any, folder: Path) -> None:
    checkpoint = folder / "model.safetensors"
    loaded = model.get_input_embeddings()
    if not checkpoint.exists() or type(loaded) is not torch.nn.Embedding:
        return
    with safe_open(checkpoint, framework="pt") as tensors:
        names = tensors.keys()
        for name in names:
            if name.endswith("embeddings.word_embeddings.weight"):
                model.set_input_embeddings(_MappedEmbedding(tensors.get_tensor(name), loaded.weight.dtype))


def share_vocabulary(tokenizer: Any) -> None:
    """A tokenizer's search tree takes 300 MB, and models of one family have the same one."""
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        fingerprint = hashlib.sha256(backend.model.__getstate__()).digest()
        backend.model = _vocabularies.setdefault(fingerprint, backend.model)


def keep_few_kernels() -> None:
    """oneDNN keeps a kernel for each of the last 1,024 shapes: over a gigabyte, and seldom used again."""
    for name in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(name, "16")


def release_freed_memory() -> None:
    """glibc keeps what loading freed until it is told to give it back."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
