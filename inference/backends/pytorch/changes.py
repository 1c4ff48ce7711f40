"""Low-rank changes to a model's linear layers: learned beside the model, and added to it on loading."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from inference.backends import trained

_RANK = 32


def add(model: Any, tensors: dict[str, Any]) -> None:
    """Adds the changes among `tensors` to the model's weights, and removes them from `tensors`."""
    for number, linears in enumerate(_changeable(model)):
        if f"{number}.up" in tensors:
            change = tensors.pop(f"{number}.up") @ tensors.pop(f"{number}.down")
            for linear, part in zip(linears, change.chunk(len(linears)), strict=True):
                linear.weight.data = linear.weight.data + part


def learn(model: Any, frozen_layers: int = 0) -> dict[str, Any]:
    """Gives each layer above the frozen ones changes that can be trained, and returns those by name."""
    learned: dict[str, Any] = {}
    for number, linears in list(enumerate(_changeable(model)))[4 * frozen_layers :]:
        outputs, inputs = linears[0].weight.shape
        down = torch.nn.Parameter(torch.randn(_RANK, inputs) * inputs**-0.5)
        up = torch.nn.Parameter(torch.zeros(outputs * len(linears), _RANK))
        learned |= {f"{number}.down": down, f"{number}.up": up}
        for place, linear in enumerate(linears):
            linear.register_forward_hook(_adding(down, up, slice(place * outputs, (place + 1) * outputs)))
    return learned


def _adding(down: Any, up: Any, own: slice) -> Any:
    return lambda _, rows, result: result + rows[0] @ down.T @ up[own].T


def _changeable(model: Any) -> Iterator[list[Any]]:
    """Four groups in each layer. Queries, keys and values share one change."""
    for layer in model.base_model.encoder.layer:
        yield [part for part in layer.attention.self.children() if isinstance(part, torch.nn.Linear)]
        yield from ([part.dense] for part in (layer.attention.output, layer.intermediate, layer.output))


def save(tensors: Iterable[tuple[str, Any]], output: Path, base: str, folder: Path) -> None:
    made_for = {"model": base, "revision": folder.name, "fingerprint": trained.fingerprint(folder)}
    save_file({name: each.detach().half() for name, each in tensors}, output, made_for)


def load(weights: Path) -> dict[str, Any]:
    return {name: tensor.float() for name, tensor in load_file(weights).items()}
