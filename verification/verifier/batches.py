"""Reading several claims side by side, so that they share each call to the checker."""

from collections.abc import Generator, Iterable, Iterator
from typing import TypeAlias, TypeVar

import inference
from inference import Entailment

Result = TypeVar("Result")
# Yields each (premise, statement) that it wants read, and is sent the checker's reading of it.
Reads: TypeAlias = Generator[tuple[str, str], Entailment, Result]


def side_by_side(tasks: Iterable[Reads[Result]]) -> Iterator[Result]:
    """Yields each task's result as soon as it has one."""
    readings: dict[Reads[Result], Entailment | None] = dict.fromkeys(tasks)
    while readings:
        pairs = {}
        for task, reading in readings.items():
            try:
                pairs[task] = next(task) if reading is None else task.send(reading)
            except StopIteration as end:
                yield end.value
        readings = dict(zip(pairs, inference.check(list(pairs.values())), strict=True))
