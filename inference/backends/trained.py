"""The files of weights that Lastro trained, each of which fits one revision of one model."""

import hashlib
from pathlib import Path

from safetensors import safe_open

from inference.backends.tensors import Tensors
from inference.protocol import Model


def applying_to(model: Model, folder: Path) -> Path | None:
    """The weights to add to the model. Another embedder or entailment model does its job without them."""
    if model.weights and fits(model.weights, folder):
        return model.weights
    if model.kind != "read":
        return None
    if not model.weights:
        raise ValueError("it was given no weights to read with")
    base = made_for(model.weights)
    raise ValueError(
        f"the reader was trained on {base['model']} at revision {base['revision']}, "
        "and fits no other. Set LASTRO_READER_MODEL to that model or to its folder"
    )


def made_for(weights: Path) -> dict[str, str]:
    with safe_open(weights, framework="np") as file:
        return dict(file.metadata())


def fits(weights: Path, folder: Path) -> bool:
    has_tensors = (folder / "model.safetensors").exists()
    return has_tensors and fingerprint(folder) == made_for(weights)["fingerprint"]


def fingerprint(folder: Path) -> str:
    """Tells one revision of a model from another, wherever its files are kept."""
    tensors = Tensors(folder / "model.safetensors")
    names = sorted(tensors.names)
    head = [name for name in names if name.startswith("classifier.")]
    telling = head or [name for name in names if name.endswith(".bias")]
    return hashlib.sha256(b"".join(tensors.whole(name).tobytes() for name in telling)).hexdigest()[:16]
