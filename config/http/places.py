"""How many requests one web process holds, and the threads and database connections that they need."""

from dataclasses import dataclass
from typing import Self

from django.conf import settings

_NEVER_FOR_QUESTIONS = 12  # threads, so that /healthz, uploads and pages work under any load


@dataclass(frozen=True)
class Places:
    at_once: int
    waiting: int
    outside: int  # for started requests that may wait for a language model or the web search

    @classmethod
    def configured(cls) -> Self:
        return cls(
            settings.LASTRO_QUESTIONS_AT_ONCE,
            settings.LASTRO_QUESTIONS_WAITING,
            settings.LASTRO_QUESTIONS_OUTSIDE,
        )

    @property
    def spare(self) -> int:
        """Further running places, for callers with nothing running."""
        return max(self.at_once, 4)

    @property
    def in_all(self) -> int:
        return self.at_once + self.spare + self.waiting + self.outside

    @property
    def threads(self) -> int:
        return self.in_all + _NEVER_FOR_QUESTIONS

    @property
    def connections(self) -> int:
        """One for each thread, and a second for a running stream."""
        return self.threads + self.at_once + self.spare
