"""What a model's small files say about it."""

import json
from pathlib import Path
from typing import Any

_ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")


def is_known(folder: Path) -> bool:
    """Whether it is built like XLM-R or DeBERTa v3, which `pytorch.networks` can change and convert."""
    config = _read(folder / "config.json")
    return (folder / "model.safetensors").exists() and bool(
        config.get("model_type") == "xlm-roberta"
        or config.get("model_type") == "deberta-v2"
        and config.get("relative_attention")
        and config.get("share_att_key")
        and all(term in config.get("pos_att_type", "") for term in ("c2p", "p2c"))
        and not config.get("type_vocab_size")
        and not config.get("conv_kernel_size")
    )


def embeds_by_first_token(folder: Path) -> bool:
    """Whether a text's vector is its first token's state, with nothing added before or after."""
    steps = [module["type"].rpartition(".")[2] for module in _read(folder / "modules.json")]
    pooling = _read(folder / "1_Pooling/config.json")
    modes = {name: value for name, value in pooling.items() if name.startswith("pooling_mode") and value}
    return (
        steps == ["Transformer", "Pooling", "Normalize"]
        and modes in ({"pooling_mode_cls_token": True}, {"pooling_mode": "cls"})
        and not _read(folder / "config_sentence_transformers.json").get("default_prompt_name")
    )


def embedding_window(folder: Path) -> int:
    stated = _read(folder / "sentence_bert_config.json").get("max_seq_length")
    return int(stated or _read(folder / "config.json")["max_position_embeddings"] - 2)


def entailment_columns(folder: Path) -> list[int]:
    labels = _read(folder / "config.json").get("id2label", {})
    column = {label.lower(): int(index) for index, label in labels.items()}
    if not column.keys() >= set(_ENTAILMENT_LABELS):
        raise ValueError(f"its labels are not {', '.join(_ENTAILMENT_LABELS)}")
    return [column[label] for label in _ENTAILMENT_LABELS]


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
