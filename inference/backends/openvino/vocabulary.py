"""A tokenizer in SentencePiece's format. It takes a seventh of the memory that the model's own would."""

import base64
import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

from inference.backends.inputs import Layout

_PIECES, _SPECIAL = "pieces.model", "special.json"


def save(tokenizer: Any, layout: Layout, folder: Path) -> None:
    described = json.loads(tokenizer.backend_tokenizer.to_str())
    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    for step in described["normalizer"].get("normalizers", [described["normalizer"]]):
        if step["type"] == "Precompiled":
            model.normalizer_spec.precompiled_charsmap = base64.b64decode(step["precompiled_charsmap"])
    special = set(tokenizer.all_special_ids)
    for number, (text, score) in enumerate(described["model"]["vocab"]):
        kind = "UNKNOWN" if number == layout.unknown else "CONTROL" if number in special else "NORMAL"
        model.pieces.add(piece=text, score=score, type=kind)
    (folder / _PIECES).write_bytes(model.SerializeToString())
    (folder / _SPECIAL).write_text(json.dumps(vars(replace(layout, split=None))))  # type: ignore[arg-type]


def load(folder: Path) -> Layout:
    split = _processor((folder / _PIECES).read_bytes()).encode
    return Layout(**json.loads((folder / _SPECIAL).read_text()) | {"split": split})


@cache
def _processor(model: bytes) -> Any:
    """Models of one family share theirs."""
    return SentencePieceProcessor(model_proto=model)
