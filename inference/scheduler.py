"""Scheduling the models' work on the CPU."""

import hashlib
import json
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass, field

import numpy as np

from inference import cores
from inference.protocol import Engine, Item, Model, Run
from inference.shares import COURTESY_SECONDS, Share, Shares

# Characters per batch, padding included. They are small, since a question may wait for one of another's.
_BATCH_SIZE = {
    "embed": 1600,
    "embed_question": 1600,
    "rerank": 800,
    "read": 800,
    "entail": 500,
    "classify": 1500,
}
_CACHED_KINDS = ("embed", "embed_question", "entail")


class RecentResults:
    """An LRU cache of result rows, keyed by a hash of the model and the input. It holds no text."""

    def __init__(self, capacity: int = 20_000) -> None:
        self._capacity = capacity
        self._rows: OrderedDict[bytes, np.ndarray] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, model: Model, item: Item) -> np.ndarray | None:
        key = result_key(model, item)
        with self._lock:
            if key in self._rows:
                self._rows.move_to_end(key)
            return self._rows.get(key)

    def put(self, model: Model, item: Item, row: np.ndarray) -> None:
        if model.kind not in _CACHED_KINDS:
            return
        with self._lock:
            self._rows[result_key(model, item)] = row.copy()  # a view would keep its whole batch alive
            if len(self._rows) > self._capacity:
                self._rows.popitem(last=False)


def result_key(model: Model, item: Item) -> bytes:
    return hashlib.sha256(json.dumps([model.kind, model.name + model.version, *item]).encode()).digest()


@dataclass
class _Batch:
    model: Model
    items: list[Item]
    result: Future[np.ndarray] = field(default_factory=Future)


class Scheduler:
    def __init__(
        self,
        load: Callable[[Model], Engine],
        lanes: int | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        lanes = lanes or cores.lanes()
        self.engines: dict[Model, Engine] = {}
        self._shares = Shares[_Batch](lanes, clock)
        self._changed = threading.Condition()
        self._load, self._clock = load, clock
        self._loading, self._alone = threading.Lock(), threading.Lock()
        self._recent = RecentResults()
        for _ in range(lanes):
            threading.Thread(target=self._work, daemon=True).start()

    @property
    def waiting(self) -> int:
        with self._changed:
            return len(self._shares)

    def run(self, request: Run, abandoned: Callable[[], bool] = lambda: False) -> np.ndarray:
        """Returns one row per item. Drops the rest and raises TimeoutError once `abandoned()` is true."""
        model = request.model
        self._ensure_loaded(model)
        rows = {item: row for item in request.items if (row := self._recent.get(model, item)) is not None}
        missing = [item for item in request.items if item not in rows]
        batches = [_Batch(model, items) for items in _batches_by_length(missing, _BATCH_SIZE[model.kind])]
        try:
            with self._changed:
                self._shares.add(request.tenant, request.background, batches)
                self._changed.notify_all()
            for batch in batches:
                if abandoned():
                    raise TimeoutError
                for item, row in zip(batch.items, batch.result.result(), strict=True):
                    rows[item] = row
                    self._recent.put(model, item, row)
        finally:
            for batch in batches:
                batch.result.cancel()
        return np.array([rows[item] for item in request.items], dtype=np.float32)

    def _work(self) -> None:
        while True:
            share, batch = self._next_batch()
            engine = self.engines[batch.model]
            with nullcontext() if getattr(engine, "is_thread_safe", False) else self._alone:
                started = self._clock()
                if batch.result.set_running_or_notify_cancel():
                    try:
                        batch.result.set_result(engine.run(batch.items))
                    except Exception as error:
                        batch.result.set_exception(error)
            with self._changed:
                self._shares.charge(share, self._clock() - started)
                self._changed.notify_all()

    def _next_batch(self) -> tuple[Share[_Batch], _Batch]:
        with self._changed:
            while not (taken := self._shares.take()):
                self._changed.wait(COURTESY_SECONDS / 4 if self._shares else None)
            return taken

    def _ensure_loaded(self, model: Model) -> None:
        if model in self.engines:
            return
        with self._loading:
            if model not in self.engines:
                self.engines[model] = self._load(model)


def _batches_by_length(items: list[Item], size: int) -> Iterator[list[Item]]:
    """Distinct items, grouped by length. The longest come first, so that the lanes finish together."""
    batch: list[Item] = []
    for item in sorted(dict.fromkeys(items), key=_length, reverse=True):
        if batch and _length(batch[0]) * (len(batch) + 1) > size:
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def _length(item: Item) -> int:
    return sum(map(len, item)) + 10
