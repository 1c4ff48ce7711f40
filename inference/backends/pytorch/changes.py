"""Low-rank changes to a model's linear layers: learned beside the model, and added to it on loading."""

import hashlib
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

_RANK = 32
_WARM_UP = 0.05

Convert = Callable[[Any], Any]  # called on each linear layer in turn: four per transformer layer


class Learning:
    """Wraps each linear layer but the first `frozen` in a change that can be trained."""

    def __init__(self, frozen: int = 0) -> None:
        self.parameters: dict[str, Any] = {}
        self._numbers, self._frozen = count(), frozen

    def __call__(self, linear: Any) -> Any:
        if (number := next(self._numbers)) < self._frozen:
            return linear
        changed = _Changed(linear)
        self.parameters |= {f"{number}.down": changed.down, f"{number}.up": changed.up}
        return changed


class _Changed(torch.nn.Module):
    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear = linear
        outputs, inputs = linear.weight.shape
        self.down = torch.nn.Parameter(torch.randn(_RANK, inputs) * inputs**-0.5)
        self.up = torch.nn.Parameter(torch.zeros(outputs, _RANK))

    def forward(self, rows: Any) -> Any:
        return torch.addmm(self.linear(rows), rows @ self.down.T, self.up.T)


def adding(tensors: dict[str, Any], convert: Convert) -> Convert:
    """Wraps `convert` so that it first adds each layer's change, which it removes from `tensors`."""
    numbers = count()

    def changed(linear: Any) -> Any:
        if f"{(number := next(numbers))}.up" in tensors:
            change = tensors.pop(f"{number}.up") @ tensors.pop(f"{number}.down")
            linear.weight.data = (linear.weight.float() + change).to(linear.weight.dtype)
        return convert(linear)

    return changed


def schedule(optimizer: Any, steps: int) -> Any:
    """Returns a schedule in which the learning rate rises briefly, then falls linearly to zero."""

    def pace(step: int) -> float:
        done = (step + 1) / (steps + 1)
        return max(min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)), 0)

    return torch.optim.lr_scheduler.LambdaLR(optimizer, pace)


def save(tensors: Iterable[tuple[str, Any]], output: Path, base: str, folder: Path) -> None:
    made_for = {"model": base, "revision": folder.name, "fingerprint": _fingerprint(folder)}
    save_file({name: each.detach().half() for name, each in tensors}, output, made_for)


def load(weights: Path) -> dict[str, Any]:
    return {name: tensor.float() for name, tensor in load_file(weights).items()}


def made_for(weights: Path) -> dict[str, str]:
    with safe_open(weights, framework="pt") as file:
        return dict(file.metadata())


def fits(weights: Path, folder: Path) -> bool:
    return (folder / "model.safetensors").exists() and _fingerprint(folder) == made_for(weights)[
        "fingerprint"
    ]


def _fingerprint(folder: Path) -> str:
    """Tells one revision of a model from another, wherever its files are kept."""
    with safe_open(folder / "model.safetensors", framework="pt") as tensors:
        names = sorted(tensors.keys())
        head = [name for name in names if name.startswith("classifier.")]
        telling = [tensors.get_tensor(name) for name in head or (n for n in names if n.endswith(".bias"))]
    return hashlib.sha256(b"".join(each.float().numpy().tobytes() for each in telling)).hexdigest()[:16]
