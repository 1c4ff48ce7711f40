"""Models' results kept on disk between runs of `evaluate` and of the fitting commands."""

import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

import numpy as np

from inference import client
from inference.protocol import Item, Kind, Model
from inference.scheduler import result_key

_memory: ContextVar[tuple[sqlite3.Connection, Collection[Kind]] | None] = ContextVar("memory", default=None)
_using = threading.Lock()
_ITEMS_PER_WRITE = 512
_RECALL = "SELECT numbers FROM result WHERE key = ?"


@contextmanager
def remembering(
    path: Path, kinds: Collection[Kind] = ("embed", "embed_question", "rerank", "read", "entail")
) -> Iterator[None]:
    """Calls of these kinds in this block reuse results from the file. It holds hashes, never text."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as store:
        store.execute("PRAGMA journal_mode = WAL")
        store.execute("PRAGMA synchronous = OFF")
        store.execute("CREATE TABLE IF NOT EXISTS result (key BLOB PRIMARY KEY, numbers BLOB)")
        token = _memory.set((store, kinds))
        try:
            yield
        finally:
            _memory.reset(token)


def recall_or_run(model: Model, items: list[Item]) -> np.ndarray:
    memory = _memory.get()
    if memory is None or model.kind not in memory[1]:
        return client.run(model, items)
    store = memory[0]
    rows: dict[Item, np.ndarray] = {}
    for item in items:
        with _using:
            found = store.execute(_RECALL, [result_key(model, item)]).fetchone()
        if found:
            rows[item] = np.frombuffer(found[0], dtype=np.float32)
    missing = [item for item in dict.fromkeys(items) if item not in rows]
    for start in range(0, len(missing), _ITEMS_PER_WRITE):
        batch = missing[start : start + _ITEMS_PER_WRITE]
        rows.update(zip(batch, client.run(model, batch), strict=True))
        with _using, store:
            new_rows = [(result_key(model, item), rows[item].tobytes()) for item in batch]
            store.executemany("INSERT OR REPLACE INTO result VALUES (?, ?)", new_rows)
    return np.array([rows[item] for item in items])
