"""The known families' networks, as they are trained and converted. Each takes word vectors and a mask."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from inference.backends.inputs import Layout, Tokens, padded
from inference.backends.pytorch import changes, shortcuts
from inference.protocol import Kind

# The last layers of a reranker care for the first token alone, so sentences are read from earlier ones too.
_POOLED_LAYERS = (6, 8, 10)
_HEAD_WIDTH = 192


class Network(torch.nn.Module):
    """Gives each text's first token. Its subclasses add a head."""

    loader: Any = AutoModel
    is_thread_safe = False

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = self.loader.from_pretrained(folder, dtype=torch.float32).eval().requires_grad_(False)
        self.tokenizer = tokenizer = AutoTokenizer.from_pretrained(folder)
        self.layout = Layout(
            lambda text: tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"],
            tokenizer.cls_token_id,
            tokenizer.sep_token_id,
            tokenizer.unk_token_id,
            tokenizer.num_special_tokens_to_add(pair=True) - 2,
        )
        shortcuts.finish_only_first_token(self.model.base_model)
        if self.model.config.model_type == "deberta-v2":
            shortcuts.project_positions_once(self.model.base_model)

    def inputs(self, batch: Sequence[Tokens]) -> tuple[Any, ...]:
        ids, *others = map(torch.from_numpy, padded(batch))
        return self.model.get_input_embeddings()(ids), *others

    def run(self, batch: Sequence[Tokens]) -> Any:
        return self(*self.inputs(batch))

    def rows(self, batch: Sequence[Tokens]) -> Sequence[np.ndarray]:
        with torch.no_grad():
            return [self.run([each])[0].numpy() for each in batch]

    def forward(self, words: Any, mask: Any) -> Any:
        return self.model(inputs_embeds=words, attention_mask=mask).last_hidden_state[:, 0]


class Classifier(Network):
    loader = AutoModelForSequenceClassification

    def forward(self, words: Any, mask: Any) -> Any:
        return self.model(inputs_embeds=words, attention_mask=mask).logits


class Reader(Network):
    """The reranker, with a second head that says which sentences an answer needs."""

    loader = AutoModelForSequenceClassification

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        width = self.model.config.hidden_size * (len(_POOLED_LAYERS) + 1)
        sentence_head = torch.nn.Sequential(
            torch.nn.LayerNorm(width),
            torch.nn.Linear(width, _HEAD_WIDTH),
            torch.nn.GELU(),
            torch.nn.Linear(_HEAD_WIDTH, 1),
        )
        self.heads = torch.nn.ModuleDict(
            {"passage_head": self.model.classifier, "sentence_head": sentence_head}
        )

    def forward(self, words: Any, mask: Any, sentences: Any) -> Any:  # type: ignore[override]
        """A row for each passage: its logit, and then each sentence's."""
        encoded = self.model.base_model(inputs_embeds=words, attention_mask=mask, output_hidden_states=True)
        means = [sentences @ encoded.hidden_states[layer + 1] for layer in _POOLED_LAYERS]
        first = encoded.last_hidden_state
        needed = self.heads.sentence_head(torch.cat([*means, first.expand_as(means[0])], dim=2))[:, :, 0]
        return torch.cat([self.heads.passage_head(first)[:, -1:], needed], dim=1)


def trained(kind: Kind, folder: Path, weights: Path | None) -> Network:
    network = {"embed": Network, "embed_question": Network, "read": Reader}.get(kind, Classifier)(folder)
    tensors = changes.load(weights) if weights else {}
    changes.add(network.model, tensors)
    if isinstance(network, Reader):
        network.heads.load_state_dict(tensors)
    return network.eval()
