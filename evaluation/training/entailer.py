"""Training the checker or the matcher on a CPU: a low-rank change to the entailment model's upper layers."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import cross_entropy

from evaluation.training.pace import schedule_of
from inference.backends.families import entailment_columns
from inference.backends.pytorch import changes, networks
from inference.files import folder_of
from inference.protocol import Trial

_RATE = 4e-4
_SMOOTHING = 0.02  # some labels are wrong, and a model that is never in doubt can't be calibrated
_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # which is more than twice as fast


@dataclass(frozen=True)
class Recipe:
    frozen_layers: int
    trials_a_step: int
    trials_at_once: int


# For claims, the lowest layers know words and not facts, and learning there costs as much.
CHECKER = Recipe(frozen_layers=4, trials_a_step=16, trials_at_once=4)
MATCHER = Recipe(frozen_layers=0, trials_a_step=32, trials_at_once=8)


def train(
    recipe: Recipe,
    base: str,
    trials: Sequence[Trial],
    output: Path,
    report: Callable[[float], None],
    start: Path | None = None,
) -> None:
    """Trains for one pass, from the weights in `start` if given. `report` is called with each step's loss."""
    torch.manual_seed(0)
    folder = folder_of(base)
    network, columns = networks.Classifier(folder), entailment_columns(folder)
    by_name = changes.learn(network.model, recipe.frozen_layers)
    if start:
        for name, tensor in changes.load(start).items():
            by_name[name].data = tensor
    learned = list(by_name.values())
    optimizer = torch.optim.AdamW(learned, lr=_RATE, fused=True)
    batches = _in_groups(trials, recipe.trials_a_step)
    schedule = schedule_of(optimizer, len(batches))

    tokens = {each: network.layout.pair((each.premise, each.claim)) for each in trials}

    def slope(part: Sequence[Trial]) -> tuple[float, Sequence[Any]]:
        with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
            logits = network.run([tokens[each] for each in part])[:, columns].float()
        labels = torch.tensor([each.label for each in part])
        loss = (
            cross_entropy(logits, labels, reduction="sum", label_smoothing=_SMOOTHING) / recipe.trials_a_step
        )
        return loss.item(), torch.autograd.grad(loss, learned)

    # A core for each part of a step is faster than all cores on each small product.
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    with ThreadPoolExecutor(cores, initializer=_on_one_core) as pool:
        for batch in batches:
            by_length = sorted(batch, key=lambda each: len(tokens[each].ids))  # for little padding
            losses, slopes = zip(*pool.map(slope, _in_groups(by_length, recipe.trials_at_once)), strict=True)
            for parameter, parts in zip(learned, zip(*slopes, strict=True), strict=True):
                parameter.grad = sum(parts)
            torch.nn.utils.clip_grad_norm_(learned, 1.0)
            optimizer.step()
            schedule.step()
            report(sum(losses))
    torch.set_num_threads(cores)
    changes.save(by_name.items(), output, base, folder)


def _on_one_core() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # the tiniest gradients would be computed many times slower


def _in_groups(trials: Sequence[Trial], size: int) -> list[Sequence[Trial]]:
    return [trials[first : first + size] for first in range(0, len(trials), size)]
