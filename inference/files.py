"""Finding a model's files. One that is already downloaded needs no network."""

import hashlib
import re
import sys
from pathlib import Path
from typing import NamedTuple

import huggingface_hub


class Pin(NamedTuple):
    revision: str
    fingerprint: str


# The default models are always fetched at the revisions that Lastro was fitted and measured with.
PINS = {
    "ibm-granite/granite-embedding-107m-multilingual": Pin(
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5", "eb58c6d492a9bebd"
    ),
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": Pin(
        "1427fd652930e4ba29e8149678df786c240d8825", "f725c2e2e99ef721"
    ),
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": Pin(
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce", "fe94c34bb057b73f"
    ),
}
_SAMPLES, _SAMPLE_BYTES = 256, 4096
_WEIGHTS = ["model.safetensors", "pytorch_model.bin"]
_SMALL_FILES = ["*.json", "*.txt", "*.model", "[0-9]_*/*"]  # the last matches an embedder's modules
_OTHER_FORMATS = ["onnx/*", "openvino/*"]


def split(model: str) -> tuple[str, str]:
    """The back end that a name asks for, if any, and the model's own name."""
    prefixed = re.fullmatch(r"([A-Za-z_][\w.]*):(.+)", model)
    return (prefixed[1], prefixed[2]) if prefixed else ("", model)


def folder_of(model: str) -> Path:
    _, name = split(model)
    if Path(name).is_dir():
        return Path(name)
    revision = PINS[name].revision if name in PINS else None
    for weights in _WEIGHTS:
        cached = huggingface_hub.try_to_load_from_cache(name, weights, revision=revision)
        if isinstance(cached, str):
            return Path(cached).parent
    return _download(name, revision)


def fingerprint_of(folder: Path) -> str:
    """Tells one model's weights from another's, wherever they are kept, by reading a megabyte of them."""
    known = [folder / name for name in _WEIGHTS if (folder / name).exists()]
    # Another back end has its own format, in which the weights are the largest file.
    weights = known[0] if known else max(folder.rglob("*"), key=lambda file: file.stat().st_size)
    size, digest = weights.stat().st_size, hashlib.sha256()
    with weights.open("rb") as file:
        for sample in range(_SAMPLES):
            file.seek(size * sample // _SAMPLES)
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]


def _download(name: str, revision: str | None) -> Path:
    """The weights come last, so that an interrupted download is never taken for a whole one."""
    print(f"Downloading {name}. This happens once.", file=sys.stderr, flush=True)
    huggingface_hub.snapshot_download(
        name, revision=revision, allow_patterns=_SMALL_FILES, ignore_patterns=_OTHER_FORMATS
    )
    for weights in _WEIGHTS:
        folder = Path(huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=[weights]))
        if (folder / weights).exists():
            return folder
    raise FileNotFoundError(f"it has no {' or '.join(_WEIGHTS)}")
