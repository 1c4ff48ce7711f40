"""The reader's network: the reranker with low-rank changes to its layers, and a head for sentences."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file

from inference.packed import PackedEncoder
from inference.protocol import Item

_WINDOW, _QUESTION_TOKENS, _CONTEXT_TOKENS = 512, 96, 64
# The last layers of a reranker care for the first token alone, so sentences are read from earlier ones too.
_POOLED_LAYERS = (6, 8, 10)
_HEAD_WIDTH = 192


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    spans: list[tuple[int, int]]  # of each sentence's tokens


def encode(tokenizer: Any, item: Item) -> Encoded:
    """A long question keeps its end, where people ask. A long passage loses its long sentences' ends."""
    question, context, *sentences = tokenizer(list(item), add_special_tokens=False)["input_ids"]
    separator = tokenizer.sep_token_id
    ids = [tokenizer.cls_token_id, *question[-_QUESTION_TOKENS:], separator, separator]
    ids += [*context[-_CONTEXT_TOKENS:], separator]
    longest = _WINDOW
    while sum(min(len(each), longest) or 1 for each in sentences) >= _WINDOW - len(ids):
        longest = longest * 9 // 10
    spans = []
    for sentence in sentences:
        start = len(ids)
        ids += sentence[:longest] or [tokenizer.unk_token_id]
        spans.append((start, len(ids)))
    return Encoded([*ids, separator], spans)


def fingerprint(folder: Path) -> str:
    """Tells one revision of a reranker from another, wherever its files are kept."""
    with safe_open(folder / "model.safetensors", framework="pt") as tensors:
        head = [tensors.get_tensor(name) for name in sorted(tensors.keys()) if name.startswith("classifier.")]
    return hashlib.sha256(b"".join(each.float().numpy().tobytes() for each in head)).hexdigest()[:16]


class Network(torch.nn.Module):
    def __init__(self, reranker: Any, convert: Callable[[int, Any], Any]) -> None:
        """`convert` is given each linear layer with its number, four to a layer, and may change it."""
        super().__init__()
        numbers = count()
        self.encoder = PackedEncoder(reranker.base_model, lambda linear: convert(next(numbers), linear))
        self.passage_head = reranker.classifier.float()
        width = reranker.config.hidden_size * (len(_POOLED_LAYERS) + 1)
        self.sentence_head = torch.nn.Sequential(
            torch.nn.LayerNorm(width),
            torch.nn.Linear(width, _HEAD_WIDTH),
            torch.nn.GELU(),
            torch.nn.Linear(_HEAD_WIDTH, 1),
        )

    @classmethod
    def trained(cls, reranker: Any, folder: Path, weights: Path, convert: Callable[[Any], Any]) -> "Network":
        with safe_open(weights, framework="pt") as file:
            made_for = file.metadata()
        if not (folder / "model.safetensors").exists() or fingerprint(folder) != made_for["fingerprint"]:
            raise ValueError(
                f"the reader was trained on {made_for['model']} at revision {made_for['revision']}, "
                "and fits no other. Set LASTRO_READER_MODEL to that model or to its folder"
            )
        tensors = {name: tensor.float() for name, tensor in load_file(weights).items()}

        def changed(number: int, linear: Any) -> Any:
            if f"{number}.up" in tensors:
                change = tensors.pop(f"{number}.up") @ tensors.pop(f"{number}.down")
                linear.weight.data = (linear.weight.float() + change).to(linear.weight.dtype)
            return convert(linear)

        network = cls(reranker, changed)
        network.load_state_dict(tensors)
        return network.eval()

    def forward(self, passages: Sequence[Encoded]) -> tuple[Any, list[Any]]:
        """A logit for each passage, and one for each of its sentences."""
        states = list(self.encoder.states([passage.ids for passage in passages]))
        tokens = torch.cat([states[layer] for layer in _POOLED_LAYERS], dim=1).float()
        starts = accumulate((len(passage.ids) for passage in passages), initial=0)
        spans = [(at + a, at + b) for at, each in zip(starts, passages, strict=False) for a, b in each.spans]
        means = torch.zeros(len(spans), len(tokens))
        for row, (start, end) in zip(means, spans, strict=True):
            row[start:end] = 1 / (end - start)
        counts, firsts = [len(passage.spans) for passage in passages], states[-1].float()
        pooled = torch.cat([means @ tokens, firsts.repeat_interleave(torch.tensor(counts), dim=0)], dim=1)
        return self.passage_head(firsts[:, None])[:, -1], list(self.sentence_head(pooled)[:, 0].split(counts))
