"""Scheduling the models' work on the CPU."""

import hashlib
import heapq
import itertools
import json
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from inference.protocol import Engine, Item, Model, Run

# Characters per batch, padding included: a question waits for one background batch at the most.
_BATCH_SIZE = {
    "embed": 4000,
    "embed_question": 4000,
    "rerank": 3000,
    "read": 4000,
    "entail": 1500,
    "classify": 1500,
}
# A question calls several models in turn, and background work must not slip in between.
_COURTESY_SECONDS = 0.1
_PATIENCE_SECONDS = 2  # the longest that questions hold back a background batch, so ingestion goes on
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


@dataclass(order=True)
class _Batch:
    position: int  # within its request, so that a short request overtakes a long one
    arrival: int
    background: bool = field(compare=False)
    model: Model = field(compare=False)
    items: list[Item] = field(compare=False)
    result: Future[np.ndarray] = field(compare=False, default_factory=Future)


class Scheduler:
    def __init__(self, load: Callable[[Model], Engine], clock: Callable[[], float] = time.monotonic) -> None:
        self.engines: dict[Model, Engine] = {}
        self._questions: list[_Batch] = []  # both are heaps
        self._background: list[_Batch] = []
        self._arrived = threading.Condition()
        self._load = load
        self._clock = clock
        self._loading = threading.Lock()
        self._arrival = itertools.count()
        self._recent = RecentResults()
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def waiting(self) -> int:
        return len(self._questions) + len(self._background)

    def run(self, request: Run, abandoned: Callable[[], bool] = lambda: False) -> np.ndarray:
        """Returns one row per item. Drops the rest and raises TimeoutError once `abandoned()` is true."""
        model = request.model
        self._ensure_loaded(model)
        rows = {item: row for item in request.items if (row := self._recent.get(model, item)) is not None}
        missing = [item for item in request.items if item not in rows]
        batches = [
            _Batch(position, next(self._arrival), request.background, model, items)
            for position, items in enumerate(_batches_by_length(missing, _BATCH_SIZE[model.kind]))
        ]
        try:
            with self._arrived:
                for batch in batches:
                    heapq.heappush(self._background if batch.background else self._questions, batch)
                self._arrived.notify()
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
        questions_until = patient_until = 0.0
        while True:
            batch = self._next_batch(questions_until, patient_until)
            if batch.result.set_running_or_notify_cancel():
                try:
                    batch.result.set_result(self.engines[batch.model].run(batch.items))
                except Exception as error:
                    batch.result.set_exception(error)
                if batch.background:
                    patient_until = self._clock() + _PATIENCE_SECONDS
                else:
                    questions_until = self._clock() + _COURTESY_SECONDS

    def _next_batch(self, questions_until: float, patient_until: float) -> _Batch:
        with self._arrived:
            while True:
                turn = patient_until if self._questions else min(questions_until, patient_until)
                delay = turn - self._clock()
                if self._background and delay <= 0:
                    return heapq.heappop(self._background)
                if self._questions:
                    return heapq.heappop(self._questions)
                self._arrived.wait(delay if self._background else None)

    def _ensure_loaded(self, model: Model) -> None:
        if model in self.engines:
            return
        with self._loading:
            if model not in self.engines:
                self.engines[model] = self._load(model)


def _batches_by_length(items: list[Item], size: int) -> Iterator[list[Item]]:
    """Distinct items, grouped with others of about their length so that little is padding."""
    batch: list[Item] = []
    for item in sorted(dict.fromkeys(items), key=_length):
        if batch and (_length(item) * (len(batch) + 1) > size or _length(item) > 2 * _length(batch[0]) + 100):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def _length(item: Item) -> int:
    return sum(map(len, item)) + 10
