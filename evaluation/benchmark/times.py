"""Timing an action over many inputs."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

Input = TypeVar("Input")


@dataclass(frozen=True)
class Times:
    """The median and 95th percentile of some runs, in milliseconds, with their rate and count."""

    p50: float
    p95: float
    per_second: float
    runs: int

    @classmethod
    def of(cls, milliseconds: list[float]) -> Self:
        p50, p95 = map(float, np.percentile(milliseconds, [50, 95]))
        return cls(p50, p95, 1000 * len(milliseconds) / max(sum(milliseconds), 1e-3), len(milliseconds))


def timed(action: Callable[[Input], object], inputs: Iterable[Input]) -> Times:
    milliseconds = []
    for each in inputs:
        started = time.perf_counter()
        action(each)
        milliseconds.append(1000 * (time.perf_counter() - started))
    return Times.of(milliseconds)
