"""The kinds of model, on PyTorch. Only the model process imports this."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from inference import files, footprint
from inference.protocol import Engine, Item, Model

_PAIR_WINDOW = 512
_ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")


def load(model: Model) -> Engine:
    kinds: dict[str, Callable[[Path], Engine]] = {
        "embed": Embedder,
        "rerank": Reranker,
        "entail": Entailer,
        "classify": TextClassifier,
    }
    engine = kinds[model.kind](files.folder_of(model.name))
    footprint.release_freed_memory()
    return engine


def _precision() -> Any:
    """bfloat16 is twice as fast where the CPU has it, and far slower where it is emulated."""
    native = torch.cpu._is_avx512_bf16_supported()
    return getattr(torch, os.environ.get("LASTRO_PRECISION") or ("bfloat16" if native else "float32"))


class Embedder:
    def __init__(self, folder: Path) -> None:
        self.model = SentenceTransformer(
            str(folder), device="cpu", local_files_only=True, model_kwargs={"dtype": _precision()}
        )
        footprint.share_vocabulary(self.model.tokenizer)
        footprint.leave_word_vectors_on_disk(self.model.transformers_model, folder)

    def run(self, items: list[Item]) -> np.ndarray:
        windows = [self._windows(text) for (text,) in items]
        flat = [window for parts in windows for window in parts]
        batch_size = 64 if len(flat) == len(items) else 4  # full windows take far more memory
        encoded = self.model.encode(
            flat, batch_size=batch_size, convert_to_tensor=True, show_progress_bar=False
        )
        starts = np.cumsum([0] + [len(parts) for parts in windows[:-1]])
        vectors = np.add.reduceat(encoded.float().numpy(), starts)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _windows(self, text: str) -> list[str]:
        """A model silently drops what lies past its window, so a longer text is read in parts."""
        size = self.model.max_seq_length - 8
        if len(text) < size:
            return [text]
        tokens = self.model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        cuts = [start for start, _ in tokens["offset_mapping"][size::size]]
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


class _PairClassifier:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        footprint.share_vocabulary(self.tokenizer)
        self.model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=_precision()).eval()
        footprint.leave_word_vectors_on_disk(self.model, folder)
        if self.model.config.model_type == "deberta-v2" and self.model.config.relative_attention:
            _attend_to_reachable_positions(self.model.deberta.encoder)

    def logits(self, items: list[Item]) -> Any:
        firsts, seconds = (list(texts) for texts in zip(*items, strict=True))
        inputs = self.tokenizer(
            firsts, seconds, padding=True, truncation=True, max_length=_PAIR_WINDOW, return_tensors="pt"
        )
        with torch.inference_mode():
            return self.model(**inputs).logits.float()


class Reranker(_PairClassifier):
    def run(self, items: list[Item]) -> np.ndarray:
        return self.logits(items)[:, -1:].numpy()


class Entailer(_PairClassifier):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        column = {label.lower(): index for index, label in self.model.config.id2label.items()}
        if not column.keys() >= set(_ENTAILMENT_LABELS):
            raise ValueError(f"its labels are not {', '.join(_ENTAILMENT_LABELS)}")
        self.columns = [column[label] for label in _ENTAILMENT_LABELS]

    def run(self, items: list[Item]) -> np.ndarray:
        return self.logits(items).softmax(-1)[:, self.columns].numpy()


class TextClassifier(_PairClassifier):
    def run(self, items: list[Item]) -> np.ndarray:
        return np.array([[self._highest(text)] for (text,) in items], dtype=np.float32)

    def _highest(self, text: str) -> float:
        """Of the text's windows."""
        windows = self.tokenizer(
            text,
            padding=True,
            truncation=True,
            max_length=_PAIR_WINDOW,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = self.model(windows["input_ids"], attention_mask=windows["attention_mask"]).logits
        return float(1 - logits.float().softmax(-1)[:, 0].min())


def _attend_to_reachable_positions(encoder: Any) -> None:
    """DeBERTa scores all 512 relative positions however short the input is. Skip those out of reach."""
    table = encoder.get_rel_embedding().detach()
    middle = len(table) // 2

    def narrow(_module: Any, inputs: tuple[Any, ...]) -> None:
        reach = min(inputs[0].shape[1], middle)
        encoder.get_rel_embedding = lambda: table[middle - reach : middle + reach]
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = reach

    encoder.register_forward_pre_hook(narrow)
