"""The back end for any model from the hub or a folder, run as its own library runs it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import huggingface_hub.utils
import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer

from inference import files
from inference.backends import families, trained
from inference.backends.engines import engine_of
from inference.backends.inputs import WINDOW
from inference.backends.pytorch import networks
from inference.protocol import Engine, Item, Kind, Model


def load(model: Model) -> Engine:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    huggingface_hub.utils.enable_progress_bars()  # The line above also hid those of downloads.
    folder = files.folder_of(model.name)
    if weights := trained.applying_to(model, folder):
        return engine_of(model.kind, networks.trained(model.kind, folder, weights), folder)
    return _plain("embed" if model.kind == "embed_question" else model.kind, folder)


@cache
def _plain(kind: Kind, folder: Path) -> Engine:
    engines: dict[str, Callable[[Path], Engine]] = {"embed": Embedder, "rerank": Reranker, "entail": Entailer}
    return engines.get(kind, TextClassifier)(folder)


class Embedder:
    def __init__(self, folder: Path) -> None:
        self.model = SentenceTransformer(
            str(folder), device="cpu", local_files_only=True, model_kwargs={"dtype": torch.float32}
        )

    def run(self, items: list[Item]) -> np.ndarray:
        windows = [self._windows(text) for (text,) in items]
        flat = [window for parts in windows for window in parts]
        batch_size = 64 if len(flat) == len(items) else 4  # full windows take far more memory
        encoded = self.model.encode(flat, batch_size=batch_size, show_progress_bar=False)
        vectors = np.add.reduceat(encoded, np.cumsum([0, *map(len, windows[:-1])]))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _windows(self, text: str) -> list[str]:
        """A model silently drops what lies past its window, so a longer text is read in parts."""
        size = self.model.max_seq_length - 8
        if len(text) < size:
            return [text]
        tokens = self.model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        cuts = [start for start, _ in tokens["offset_mapping"][size::size]]
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


class _Classifier:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        loader = transformers.AutoModelForSequenceClassification
        self.model = loader.from_pretrained(folder, dtype=torch.float32).eval().requires_grad_(False)

    def logits(self, *texts: str | list[str], **options: bool) -> torch.Tensor:
        tokens = self.tokenizer(
            *texts, padding=True, truncation=True, max_length=WINDOW, return_tensors="pt", **options
        )
        tokens.pop("overflow_to_sample_mapping", None)
        return self.model(**tokens).logits


class Reranker(_Classifier):
    def run(self, items: list[Item]) -> np.ndarray:
        return self.logits(*map(list, zip(*items, strict=True)))[:, -1:].numpy()


class Entailer(_Classifier):
    def __init__(self, folder: Path) -> None:
        self.columns = families.entailment_columns(folder)
        super().__init__(folder)

    def run(self, items: list[Item]) -> np.ndarray:
        return self.logits(*map(list, zip(*items, strict=True))).softmax(-1)[:, self.columns].numpy()


class TextClassifier(_Classifier):
    def run(self, items: list[Item]) -> np.ndarray:
        """Returns the highest probability, over each text's windows, of any class but the first."""
        windows = (self.logits(text, return_overflowing_tokens=True) for (text,) in items)
        return np.array([[1 - float(each.softmax(-1)[:, 0].min())] for each in windows], dtype=np.float32)
