import threading
from contextlib import suppress
from typing import Self

import psutil


class PeakMemory:
    """The most that some processes and their descendants held together, with shared pages counted once."""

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
        while not self._done.wait(3):  # a sample takes tens of milliseconds from what is being timed
            self._sample()

    def _sample(self) -> None:
        held = 0
        for process in {each for root in self._roots for each in [root, *root.children(recursive=True)]}:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                memory = process.memory_full_info()
                held += getattr(memory, "pss", memory.rss)  # only Linux has PSS
        self.gigabytes = max(self.gigabytes, held / 1e9)
