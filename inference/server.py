"""The one process that holds the models: `python -m inference.server SOCKET [--until-input-ends]`.

Work is cut into small batches and run one at a time, since threads only fight on few cores. A batch of
background work runs only when no question waits.
"""

import argparse
import itertools
import os
import queue
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path

import numpy as np
import transformers

from inference import engines
from inference.protocol import Failure, Item, ListLoaded, Model, Run

# Characters per batch, padding included: a question waits for one background batch at the most.
_BATCH_SIZE = {"embed": 4000, "rerank": 3000, "entail": 1500}


class Scheduler:
    def __init__(self) -> None:
        self.engines: dict[Model, engines.Engine] = {}
        self._loading = threading.Lock()
        self._arrival = itertools.count()
        self._batches: queue.PriorityQueue[tuple[bool, int, Model, list[Item], Future[np.ndarray]]]
        self._batches = queue.PriorityQueue()

    def work(self) -> None:
        while True:
            _, _, model, items, result = self._batches.get()
            try:
                result.set_result(self.engines[model].run(items))
            except Exception as error:
                result.set_exception(error)

    def run(self, request: Run, caller: Connection) -> np.ndarray:
        self._load(request.model)
        rows: dict[Item, np.ndarray] = {}
        for batch in _batches_by_length(request.items, _BATCH_SIZE[request.model.kind]):
            if caller.poll():
                raise EOFError  # the caller ran out of time and hung up
            result: Future[np.ndarray] = Future()
            self._batches.put((request.background, next(self._arrival), request.model, batch, result))
            rows.update(zip(batch, result.result(), strict=True))
        return np.array([rows[item] for item in request.items], dtype=np.float32)

    def _load(self, model: Model) -> None:
        if model in self.engines:
            return
        with self._loading:
            if model not in self.engines:
                self.engines[model] = engines.load(model)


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


def _converse(scheduler: Scheduler, caller: Connection) -> None:
    with caller, suppress(EOFError, OSError):
        request = caller.recv()
        if isinstance(request, ListLoaded):
            caller.send(set(scheduler.engines))
            return
        try:
            reply: np.ndarray | Failure = scheduler.run(request, caller)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            reply = Failure(f"The model {request.model.name} could not be loaded or run: {cause}")
        caller.send(reply)


def _exit_when_input_ends(socket: Path) -> None:
    sys.stdin.buffer.read()
    socket.unlink(missing_ok=True)
    os._exit(0)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("socket", type=Path)
    parser.add_argument("--until-input-ends", action="store_true", help="end with the parent process")
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    scheduler = Scheduler()
    threading.Thread(target=scheduler.work, daemon=True).start()
    if options.until_input_ends:
        threading.Thread(target=_exit_when_input_ends, args=[options.socket], daemon=True).start()
    options.socket.unlink(missing_ok=True)
    umask = os.umask(0o077)  # requests are pickles, so only this user may connect
    listener = Listener(str(options.socket), backlog=128)
    os.umask(umask)
    while True:
        threading.Thread(target=_converse, args=[scheduler, listener.accept()], daemon=True).start()


if __name__ == "__main__":
    main()
