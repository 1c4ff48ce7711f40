"""The default back end: models from the hub or a folder, run by PyTorch on the CPU."""

from functools import cache
from pathlib import Path

import huggingface_hub.utils
import transformers

from inference import files
from inference.backends.pytorch import changes, engines, footprint
from inference.protocol import Engine, Model


def load(model: Model) -> Engine:
    _set_up()
    engine = _engine(model, files.folder_of(model.name))
    footprint.release_freed_memory()
    return engine


def _engine(model: Model, folder: Path) -> Engine:
    match model.kind, model.weights:
        # The question weights fit one model. Any other model embeds questions as it does all text.
        case "embed_question", Path() as weights if changes.fits(weights, folder):
            return engines.Embedder(folder, changes.adding(changes.load(weights), engines.in_precision))
        case "embed" | "embed_question", _:
            return _embedder(folder)
        case "read", Path() as weights:
            return engines.Reader(folder, weights)
        case "rerank", _:
            return engines.Reranker(folder)
        # The checker's weights fit one model too. Any other checks claims as it is.
        case "entail", Path() as weights if changes.fits(weights, folder):
            return engines.Entailer(folder, changes.adding(changes.load(weights), engines.in_precision))
        case "entail", _:
            return _entailer(folder)
        case "classify", _:
            return engines.TextClassifier(folder)
    raise ValueError(f"it was given no weights to {model.kind} with")


@cache
def _embedder(folder: Path) -> Engine:
    return engines.Embedder(folder)


@cache
def _entailer(folder: Path) -> Engine:
    return engines.Entailer(folder)


@cache
def _set_up() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    huggingface_hub.utils.enable_progress_bars()  # The line above also hid those of downloads.
    footprint.keep_few_kernels()
