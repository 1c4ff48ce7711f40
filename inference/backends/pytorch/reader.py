"""The reader's network: the reranker with low-rank changes to its layers, and a head for sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch

from inference.backends.pytorch import changes
from inference.backends.pytorch.packed import PackedEncoder
from inference.protocol import Item

_WINDOW, _QUESTION_TOKENS, _CONTEXT_TOKENS = 512, 96, 64
# The last layers of a reranker care for the first token alone, so sentences are read from earlier ones too.
_POOLED_LAYERS = (6, 8, 10)
_HEAD_WIDTH = 192


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    spans: list[tuple[int, int]]  # each sentence's start and end in `ids`


def encode(tokenizer: Any, item: Item) -> Encoded:
    """Tokenizes an item to fit the window: a long question loses its start, long sentences their ends."""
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


class Network(torch.nn.Module):
    def __init__(self, reranker: Any, convert: changes.Convert) -> None:
        super().__init__()
        self.encoder = PackedEncoder(reranker.base_model, convert)
        self.passage_head = reranker.classifier.float()
        width = reranker.config.hidden_size * (len(_POOLED_LAYERS) + 1)
        self.sentence_head = torch.nn.Sequential(
            torch.nn.LayerNorm(width),
            torch.nn.Linear(width, _HEAD_WIDTH),
            torch.nn.GELU(),
            torch.nn.Linear(_HEAD_WIDTH, 1),
        )

    @classmethod
    def trained(cls, reranker: Any, folder: Path, weights: Path, convert: changes.Convert) -> "Network":
        if not changes.fits(weights, folder):
            made_for = changes.made_for(weights)
            raise ValueError(
                f"the reader was trained on {made_for['model']} at revision {made_for['revision']}, "
                "and fits no other. Set LASTRO_READER_MODEL to that model or to its folder"
            )
        tensors = changes.load(weights)
        network = cls(reranker, changes.adding(tensors, convert))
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
