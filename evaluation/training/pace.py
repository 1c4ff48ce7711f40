"""The learning rate over a training run."""

from typing import Any

import torch

_WARM_UP = 0.05


def schedule_of(optimizer: Any, steps: int) -> Any:
    """Returns a schedule in which the learning rate rises briefly, then falls linearly to zero."""

    def pace(step: int) -> float:
        done = (step + 1) / (steps + 1)
        return max(min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)), 0)

    return torch.optim.lr_scheduler.LambdaLR(optimizer, pace)
