"""Two changes to a model's layers that save work and leave its results as they were."""

from typing import Any

import torch


def finish_only_first_token(model: Any) -> None:
    """Nothing reads the last layer's other tokens."""
    output = model.encoder.layer[-1].attention.output
    output.register_forward_pre_hook(lambda _, states: tuple(each[:, :1] for each in states))


def project_positions_once(model: Any) -> None:
    """DeBERTa projects all 512 relative positions in each layer of each call, most of its work on a claim."""
    with torch.no_grad():
        for layer in model.encoder.layer:
            attention = layer.attention.self
            bias = _PositionBias(attention, model.encoder.get_rel_embedding())
            attention.position_bias, attention.disentangled_attention_bias = bias, bias.forward


class _PositionBias(torch.nn.Module):
    def __init__(self, attention: Any, positions: Any) -> None:
        super().__init__()
        self.heads, scale = attention.num_attention_heads, (3 * attention.attention_head_size) ** -0.5
        for name, project in {"queries": attention.query_proj, "keys": attention.key_proj}.items():
            by_head = (project(positions) * scale).unflatten(1, (self.heads, -1)).transpose(0, 1)
            self.register_buffer(name, by_head.contiguous(), persistent=False)

    def forward(self, queries: Any, keys: Any, distances: Any, *_: Any) -> Any:
        """Scores content against position and position against content, over the distances that occur."""
        count, (_texts, length, width) = self.keys.size(1), queries.shape
        rows = (distances[0] + count // 2).clamp(0, count - 1)
        reach = torch.arange(rows[0, -1], rows[-1, 0] + 1)
        queries, keys = (each.view(-1, self.heads, length, width) for each in (queries, keys))
        tokens, rows = torch.arange(length), rows - reach[0]
        to_positions = (queries @ self.keys[:, reach].transpose(1, 2)).flatten(2)
        from_positions = (keys @ self.queries[:, reach].transpose(1, 2)).flatten(2)
        scores = to_positions.index_select(2, (rows + tokens[:, None] * reach.size(0)).flatten())
        scores = scores + from_positions.index_select(2, (rows + tokens * reach.size(0)).flatten())
        return scores.view(-1, length, length)
