"""One engine for each kind of model."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from inference.backends.pytorch import changes, footprint
from inference.backends.pytorch.int8 import Int8Linear
from inference.backends.pytorch.packed import PackedEncoder, can_pack
from inference.backends.pytorch.reader import Network, encode
from inference.protocol import MOST_SENTENCES_READ, Item

_PAIR_WINDOW = 512
_ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")


def precision() -> str:
    """Picks bfloat16 or int8 only where the CPU supports it: twice as fast there, far slower if emulated."""
    if chosen := os.environ.get("LASTRO_PRECISION"):
        return chosen
    if torch.cpu._is_avx512_bf16_supported():
        return "bfloat16"
    return "int8" if torch.cpu._is_vnni_supported() else "float32"


def _dtype() -> Any:
    return torch.bfloat16 if precision() == "bfloat16" else torch.float32


def _packed(model: Any, convert: changes.Convert) -> PackedEncoder | None:
    """Returns a packed encoder, or None for an architecture that `PackedEncoder` does not support."""
    if not can_pack(model.config):
        return None
    return PackedEncoder(model.base_model, convert)


def in_precision(linear: Any) -> Any:
    return Int8Linear(linear) if precision() == "int8" else linear


class Embedder:
    def __init__(self, folder: Path, convert: changes.Convert = in_precision) -> None:
        self.model = SentenceTransformer(
            str(folder), device="cpu", local_files_only=True, model_kwargs={"dtype": _dtype()}
        )
        footprint.share_vocabulary(self.model.tokenizer)
        footprint.leave_word_vectors_on_disk(self.model.transformers_model, folder)
        self.packed = _packed(self.model.transformers_model, convert) if self._reads_first_token() else None

    def run(self, items: list[Item]) -> np.ndarray:
        windows = [self._windows(text) for (text,) in items]
        flat = [window for parts in windows for window in parts]
        batch_size = 64 if len(flat) == len(items) else 4  # full windows take far more memory
        encoded = torch.cat([self._encode(flat[n : n + batch_size]) for n in range(0, len(flat), batch_size)])
        starts = np.cumsum([0] + [len(parts) for parts in windows[:-1]])
        vectors = np.add.reduceat(encoded.float().numpy(), starts)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _encode(self, texts: list[str]) -> Any:
        if self.packed is None:
            return self.model.encode(
                texts, batch_size=len(texts), convert_to_tensor=True, show_progress_bar=False
            )
        stripped, window = [text.strip() for text in texts], self.model.max_seq_length
        tokens = self.model.tokenizer(stripped, truncation=True, max_length=window)
        with torch.inference_mode():
            return torch.nn.functional.normalize(self.packed(tokens["input_ids"]).float())

    def _reads_first_token(self) -> bool:
        """Whether a text's vector is its first token's state, with nothing added before or after."""
        steps = [type(module).__name__ for module in self.model]
        is_plain = steps == ["Transformer", "Pooling", "Normalize"] and not self.model.default_prompt_name
        return is_plain and self.model[1].pooling_mode == "cls"

    def _windows(self, text: str) -> list[str]:
        """A model silently drops what lies past its window, so a longer text is read in parts."""
        size = self.model.max_seq_length - 8
        if len(text) < size:
            return [text]
        tokens = self.model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        cuts = [start for start, _ in tokens["offset_mapping"][size::size]]
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


class _Classifier:
    def __init__(self, folder: Path, dtype: Any = None) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        footprint.share_vocabulary(self.tokenizer)
        self.model = AutoModelForSequenceClassification.from_pretrained(
            folder, dtype=dtype or _dtype()
        ).eval()
        footprint.leave_word_vectors_on_disk(self.model, folder)


class _PairClassifier(_Classifier):
    def __init__(self, folder: Path, convert: changes.Convert = in_precision, dtype: Any = None) -> None:
        super().__init__(folder, dtype)
        self.packed = _packed(self.model, convert)

    def logits(self, items: list[Item]) -> Any:
        with torch.inference_mode():
            return self.scores(items)

    def scores(self, items: list[Item]) -> Any:
        """The logits, with what training needs to follow them back."""
        firsts, seconds = (list(texts) for texts in zip(*items, strict=True))
        tokens = self.tokenizer(firsts, seconds, truncation=True, max_length=_PAIR_WINDOW)
        if self.packed is None:
            return self.model(**self.tokenizer.pad(tokens, return_tensors="pt")).logits.float()
        states = self.packed(tokens["input_ids"])[:, None]
        pooler = getattr(self.model, "pooler", None)  # XLM-R's classifier has its own
        return self.model.classifier(pooler(states) if pooler else states).float()


class Reranker(_PairClassifier):
    def run(self, items: list[Item]) -> np.ndarray:
        return self.logits(items)[:, -1:].numpy()


class Reader(_Classifier):
    def __init__(self, folder: Path, weights: Path) -> None:
        super().__init__(folder)
        self.network = Network.trained(self.model, folder, weights, in_precision)

    def run(self, items: list[Item]) -> np.ndarray:
        """Returns a row per item: the passage's logit, then each sentence's, padded with zeros."""
        rows = np.zeros((len(items), 1 + MOST_SENTENCES_READ), dtype=np.float32)
        with torch.inference_mode():
            passages, sentences = self.network([encode(self.tokenizer, item) for item in items])
        for row, passage, own in zip(rows, passages, sentences, strict=True):
            row[0], row[1 : 1 + len(own)] = passage, own.numpy()
        return rows


class Entailer(_PairClassifier):
    def __init__(self, folder: Path, convert: changes.Convert = in_precision, dtype: Any = None) -> None:
        super().__init__(folder, convert, dtype)
        column = {label.lower(): index for index, label in self.model.config.id2label.items()}
        if not column.keys() >= set(_ENTAILMENT_LABELS):
            raise ValueError(f"its labels are not {', '.join(_ENTAILMENT_LABELS)}")
        self.columns = [column[label] for label in _ENTAILMENT_LABELS]

    def run(self, items: list[Item]) -> np.ndarray:
        return self.logits(items).softmax(-1)[:, self.columns].numpy()


class TextClassifier(_Classifier):
    def run(self, items: list[Item]) -> np.ndarray:
        return np.array([[self._highest(text)] for (text,) in items], dtype=np.float32)

    def _highest(self, text: str) -> float:
        """Returns the highest probability, over the text's windows, of any class but the first."""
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
