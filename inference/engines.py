"""The three kinds of model, on PyTorch. Only the model process imports this."""

import os
from typing import Any, Protocol

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from inference.protocol import Item, Model

_PAIR_WINDOW = 512
_ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")


class Engine(Protocol):
    def run(self, items: list[Item]) -> np.ndarray: ...


def load(model: Model) -> Engine:
    return {"embed": Embedder, "rerank": Reranker, "entail": Entailer}[model.kind](model.name)


def _precision() -> Any:
    """bfloat16 is twice as fast where the CPU has it, and far slower where it is emulated."""
    native = torch.cpu._is_avx512_bf16_supported()
    return getattr(torch, os.environ.get("LASTRO_PRECISION") or ("bfloat16" if native else "float32"))


class Embedder:
    def __init__(self, name: str) -> None:
        self.model = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": _precision()})

    def run(self, items: list[Item]) -> np.ndarray:
        windows = [self._windows(text) for (text,) in items]
        flat = [window for parts in windows for window in parts]
        encoded = self.model.encode(flat, batch_size=64, convert_to_tensor=True, show_progress_bar=False)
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
    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSequenceClassification.from_pretrained(name, dtype=_precision()).eval()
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
    def __init__(self, name: str) -> None:
        super().__init__(name)
        column = {label.lower(): index for index, label in self.model.config.id2label.items()}
        if not column.keys() >= set(_ENTAILMENT_LABELS):
            raise ValueError(f"its labels are not {', '.join(_ENTAILMENT_LABELS)}")
        self.columns = [column[label] for label in _ENTAILMENT_LABELS]

    def run(self, items: list[Item]) -> np.ndarray:
        return self.logits(items).softmax(-1)[:, self.columns].numpy()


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
