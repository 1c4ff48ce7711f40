"""Reporting the mean loss at intervals during training."""

from collections.abc import Callable
from statistics import fmean

_STEPS_A_REPORT = 50


def reporting_loss(write: Callable[[str], None]) -> Callable[[float], None]:
    losses: list[float] = []

    def report(loss: float) -> None:
        losses.append(loss)
        if len(losses) % _STEPS_A_REPORT == 0:
            write(f"Step {len(losses)}: loss {fmean(losses[-_STEPS_A_REPORT:]):.3f}")

    return report
