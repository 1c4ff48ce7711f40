"""Whose batch runs next: that of the tenant who has had least of the models lately."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Batch = TypeVar("Batch")

_HALF_LIFE_SECONDS = 10
_BACKGROUND_WEIGHT = 8  # so steady questions leave a tenant's ingestion a ninth of the time
# A question calls several models in turn, and lanes are kept for it in between.
COURTESY_SECONDS = 0.1
_FAR_MORE = 2  # times the usage
_MOST_HELD = 0.6  # the share of the time for which others may be left without a lane


def _faded(amount: float, seconds: float) -> float:
    return float(amount * 0.5 ** (seconds / _HALF_LIFE_SECONDS))


@dataclass(eq=False)
class Share(Generic[Batch]):
    """One tenant's questions, or its background work."""

    background: bool
    requests: deque[deque[Batch]] = field(default_factory=deque)
    running: int = 0
    used: float = 0  # weighted seconds, as of `used_at`
    used_at: float = 0

    def usage(self, now: float) -> float:
        return _faded(self.used, now - self.used_at)

    def is_asking(self, now: float) -> bool:
        return not self.background and bool(self.running or now - self.used_at < COURTESY_SECONDS)


class Shares(Generic[Batch]):
    """A share's requests take turns, a batch each, so a long one neither starves nor holds up a short one."""

    def __init__(self, lanes: int, clock: Callable[[], float]) -> None:
        self._shares: dict[tuple[str, bool], Share[Batch]] = {}
        self._lanes, self._clock = lanes, clock
        self._held, self._is_holding, self._seen_at = 0.0, False, clock()

    def __len__(self) -> int:
        return sum(len(request) for share in self._shares.values() for request in share.requests)

    def add(self, tenant: str, background: bool, batches: Iterable[Batch]) -> None:
        if request := deque(batches):
            self._shares.setdefault((tenant, background), Share(background)).requests.append(request)

    def take(self) -> tuple[Share[Batch], Batch] | None:
        """The next batch for a free lane, if any may run now. Call `charge` when it has run."""
        now = self._clock()
        fading = _faded(1, now - self._seen_at)
        self._held = self._held * fading + self._is_holding * (1 - fading)
        self._is_holding, self._seen_at = False, now
        self._shares = {
            key: s for key, s in self._shares.items() if s.requests or s.running or s.usage(now) > 1e-4
        }
        shares = self._shares.values()
        share = min(
            (s for s in shares if s.requests), key=lambda s: (s.usage(now), s.background), default=None
        )
        if share is None:
            return None
        if self._lanes > 1 and sum(s.running for s in shares) >= self._lanes - self._kept_from(share, now):
            self._is_holding = not share.running
            return None
        request = share.requests.popleft()
        batch = request.popleft()
        if request:
            share.requests.append(request)
        share.running += 1
        return share, batch

    def _kept_from(self, share: Share[Batch], now: float) -> int:
        """The lanes left free for a lighter user's question: one, or the two that it can use."""
        usage = share.usage(now)
        lighter = [s for s in self._shares.values() if s.is_asking(now) and s.usage(now) < usage]
        if self._held < _MOST_HELD and any(_FAR_MORE * each.usage(now) < usage for each in lighter):
            return 2
        return any(not each.running for each in lighter)

    def charge(self, share: Share[Batch], seconds: float) -> None:
        now = self._clock()
        share.used = share.usage(now) + seconds * (_BACKGROUND_WEIGHT if share.background else 1)
        share.used_at, share.running = now, share.running - 1
