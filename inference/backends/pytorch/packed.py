"""Running the default models' families on a CPU, without the work that a general implementation wastes.

Texts are laid end to end, so nothing is padding. DeBERTa's relative positions are projected once, not on
each call. The last layer finishes only each text's first token, which is all that is read.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import build_relative_position


def can_pack(config: Any) -> bool:
    return config.model_type == "xlm-roberta" or bool(
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type) == {"c2p", "p2c"}
        and config.type_vocab_size == 0
        and not getattr(config, "conv_kernel_size", 0)
    )


class PackedEncoder:
    """Takes over a model's layers. `convert` may put each linear one in another form."""

    def __init__(self, model: Any, convert: Callable[[Any], Any]) -> None:
        self.embeddings, self.encoder = model.embeddings, model.encoder
        self.relative = model.config.model_type == "deberta-v2"
        self.attentions: list[_Attention] = []
        with torch.no_grad():
            positions = self.encoder.get_rel_embedding() if self.relative else None
            for layer in self.encoder.layer:
                self.attentions.append(_Attention(layer.attention.self, positions, convert))
                del layer.attention.self
                for part in (layer.attention.output, layer.intermediate, layer.output):
                    part.dense = convert(part.dense)

    def __call__(self, sequences: Sequence[Sequence[int]]) -> Any:
        """Returns the last layer's state of each sequence's first token."""
        return deque(self.states(sequences), maxlen=1)[0]

    def states(self, sequences: Sequence[Sequence[int]]) -> Iterator[Any]:
        """Yields each layer's states of all tokens, end to end. The last layer's has first tokens only."""
        embedded = [self.embeddings(input_ids=torch.tensor([ids]))[0] for ids in sequences]
        distances = [self._distances(each) if self.relative else None for each in embedded]
        hidden, lengths = torch.cat(embedded), list(map(len, sequences))
        for layer, attention in zip(self.encoder.layer, self.attentions, strict=True):
            each = attention.project(hidden).split(lengths)
            attended = torch.cat([attention.within(*one) for one in zip(each, distances, strict=True)])
            if attention is self.attentions[-1]:
                firsts = list(accumulate(lengths[:-1], initial=0))
                hidden, attended = hidden[firsts], attended[firsts]
            hidden = layer.attention.output(attended, hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
            yield hidden

    def _distances(self, tokens: Any) -> Any:
        """Returns the distance between every two tokens, as a row number in the table of positions."""
        buckets, longest = self.encoder.position_buckets, self.encoder.max_relative_positions
        signed = build_relative_position(tokens, tokens, buckets, longest)[0]
        rows = self.encoder.rel_embeddings.num_embeddings
        return (signed + rows // 2).clamp(0, rows - 1)


class _Attention:
    def __init__(self, original: Any, positions: Any, convert: Callable[[Any], Any]) -> None:
        query, key, value = (part for part in original.children() if isinstance(part, torch.nn.Linear))
        self.heads = original.num_attention_heads
        if positions is not None:
            # Three scores are added: content to content, content to position, position to content.
            self.scale = (3 * original.attention_head_size) ** -0.5
            self.position_queries, self.position_keys = (
                self._by_head(part(positions) * self.scale).contiguous() for part in (query, key)
            )
        # The query layer is widened, to give queries, keys and values in one product.
        query.weight.data = torch.cat([query.weight, key.weight, value.weight])
        query.bias.data = torch.cat([query.bias, key.bias, value.bias])
        self.project = convert(query)

    def within(self, projected: Any, distances: Any) -> Any:
        queries, keys, values = map(self._by_head, projected.chunk(3, dim=1))
        if distances is None:
            attended = torch.nn.functional.scaled_dot_product_attention(
                queries[None], keys[None], values[None]
            )
            return attended[0].transpose(0, 1).flatten(1)
        reach = slice(int(distances[0, -1]), int(distances[-1, 0]) + 1)
        rows = (distances - reach.start).expand(self.heads, -1, -1)
        scores = (queries @ self.position_keys[:, reach].mT).gather(2, rows)
        scores += (self.position_queries[:, reach] @ keys.mT).gather(1, rows)
        weights = scores.baddbmm_(queries, keys.mT, alpha=self.scale).softmax(-1)
        return (weights @ values).transpose(0, 1).flatten(1)

    def _by_head(self, rows: Any) -> Any:
        return rows.unflatten(1, (self.heads, -1)).transpose(0, 1)
