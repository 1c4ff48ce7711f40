"""Measuring the peak memory of a group of processes."""

import threading
from contextlib import suppress
from typing import Self

import psutil


class PeakMemory:
    """Samples the peak total memory of some processes and their descendants, counting shared pages once."""

    def __init__(self, process_ids: list[int]) -> None:
        self.gigabytes = 0.0
        self._roots = [psutil.Process(each) for each in process_ids]
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._sample()

    def _watch(self) -> None:
        # Sample rarely: each takes tens of milliseconds from what is being timed.
        while not self._done.wait(3):
            self._sample()

    def _sample(self) -> None:
        held = 0
        for process in {each for root in self._roots for each in [root, *root.children(recursive=True)]}:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                memory = process.memory_full_info()
                held += getattr(memory, "pss", memory.rss)  # only Linux has PSS
        self.gigabytes = max(self.gigabytes, held / 1e9)
