"""Timing the stages of an answer."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str], None]


class Stopwatch:
    """Times each stage of an answer, and tells a listener as each begins."""

    def __init__(self, progress: Progress | None = None) -> None:
        self.milliseconds: dict[str, int] = {}
        self._progress = progress

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        if self._progress:
            self._progress(name)
        started = time.perf_counter()
        try:
            yield
        finally:
            elapsed = round((time.perf_counter() - started) * 1000)
            self.milliseconds[name] = self.milliseconds.get(name, 0) + elapsed
