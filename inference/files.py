"""Finding a model's files. One that is already downloaded needs no network."""

import sys
from pathlib import Path

import huggingface_hub

_WEIGHTS = ["model.safetensors", "pytorch_model.bin"]
_SMALL_FILES = ["*.json", "*.txt", "*.model", "[0-9]_*/*"]  # the last are a sentence embedder's modules
_OTHER_FORMATS = ["onnx/*", "openvino/*"]


def folder_of(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    for weights in _WEIGHTS:
        cached = huggingface_hub.try_to_load_from_cache(name, weights)
        if isinstance(cached, str):
            return Path(cached).parent
    return _download(name)


def _download(name: str) -> Path:
    """The weights come last, so that an interrupted download is never taken for a whole one."""
    print(f"Downloading {name}. This happens once.", file=sys.stderr, flush=True)
    huggingface_hub.snapshot_download(name, allow_patterns=_SMALL_FILES, ignore_patterns=_OTHER_FORMATS)
    for weights in _WEIGHTS:
        folder = Path(huggingface_hub.snapshot_download(name, allow_patterns=[weights]))
        if (folder / weights).exists():
            return folder
    raise FileNotFoundError(f"it has no {' or '.join(_WEIGHTS)}")
