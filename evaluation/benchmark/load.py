"""The load run: what two quiet tenants wait for, idle and while a third floods with questions and uploads."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count, cycle, islice
from typing import TypeVar

from evaluation.benchmark.corpus import generated
from evaluation.benchmark.served import Client, Refused
from evaluation.benchmark.times import Times, timed

_ASKERS = 24  # more than run and wait by default, so that the line is always full
_BACKLOG = 60  # small documents that the flooder keeps waiting
_LARGE_FILE_AGREEMENTS = 1000  # about a megabyte
_RUNS_PER_UPLOAD = 3
_MOST_TRIES = 10
_POLL_SECONDS = 0.02
# Of varying length, or requests would keep step with the workers' polling.
_ASK_PAUSE, _UPLOAD_PAUSE = (0.05, 0.15), (0.2, 0.5)

Each = TypeVar("Each")


@dataclass(frozen=True)
class Waits:
    ask: Times
    upload: Times  # until the document is ready


@dataclass(frozen=True)
class Load:
    idle: Waits
    loaded: Waits
    others_refused: int
    flood_answered: int
    flood_refused: int


def measure_load(quiet: Sequence[Client], flooder: Client, runs: int) -> Load:
    """Each client needs an empty site in an organization of its own. The flooder's backlog is left there."""
    others = _Others(quiet, runs)
    flood = _Flood(flooder, _fill(flooder, 6, seed=len(quiet) + 1))
    idle = others.time()
    with flood.running():
        loaded = others.time()
    return Load(idle, loaded, others.refused, flood.replies[True], flood.replies[False])


def _fill(client: Client, documents: int, seed: int) -> list[str]:
    """Uploads agreements that no other site has, and returns the questions about them."""
    agreements = generated(documents, seed)
    client.upload(agreements.corpus)
    client.wait_for("links")
    return [row["question"] for row in agreements.questions]


class _Others:
    """The quiet tenants, which take turns to send one request at a time."""

    def __init__(self, clients: Sequence[Client], runs: int) -> None:
        self.refused = 0
        self._clients, self._runs = clients, runs
        self._chance, self._numbers = random.Random(0), count(1)
        documents = 2 * runs // (3 * len(clients)) + 2  # each has three questions
        asked = [_fill(client, documents, seed) for seed, client in enumerate(clients, 1)]
        for client, questions in zip(clients, asked, strict=True):
            client.ask(questions.pop())  # the first request loads the site's own data
            self._chance.shuffle(questions)
        # Model results are cached, so no question is asked twice.
        self._questions = (
            pair for row in zip(*asked, strict=True) for pair in zip(clients, row, strict=True)
        )

    def time(self) -> Waits:
        asks = timed(self._ask, self._paced(islice(self._questions, self._runs), _ASK_PAUSE))
        uploaders = islice(cycle(self._clients), max(1, self._runs // _RUNS_PER_UPLOAD))
        return Waits(asks, timed(self._upload, self._paced(uploaders, _UPLOAD_PAUSE)))

    def _ask(self, turn: tuple[Client, str]) -> None:
        client, question = turn
        self._insist(partial(client.ask, question))

    def _upload(self, client: Client) -> None:
        number = next(self._numbers)
        row = {"id": f"note-{number}", "text": f"The key of store room {number} is kept at the front desk."}
        [document] = self._insist(partial(client.upload, [row]))
        while not self._insist(partial(client.is_ready, document)):
            time.sleep(_POLL_SECONDS)

    def _insist(self, send: Callable[[], Each]) -> Each:
        """Sends again after a refusal, which must not pass for a quick reply."""
        for _ in range(_MOST_TRIES - 1):
            try:
                return send()
            except Refused as refusal:
                self.refused += 1
                time.sleep(refusal.seconds)
        return send()

    def _paced(self, items: Iterable[Each], seconds: tuple[float, float]) -> Iterator[Each]:
        for item in items:
            time.sleep(self._chance.uniform(*seconds))
            yield item


class _Flood:
    """Asks without pause, and keeps many small documents and a large file waiting to be ingested."""

    def __init__(self, client: Client, questions: list[str]) -> None:
        self.replies = Counter[bool]()  # by whether the question was answered
        self._client, self._questions = client, questions
        self._numbers, self._over = count(), threading.Event()
        self._texts = [row["text"] for row in generated(_LARGE_FILE_AGREEMENTS, seed=100).corpus]
        self._large_file = ""

    @contextmanager
    def running(self) -> Iterator[None]:
        self._top_up()
        with ThreadPoolExecutor(_ASKERS + 1) as pool:
            try:
                uploader = pool.submit(self._keep_uploading)
                askers = [pool.submit(self._keep_asking) for _ in range(_ASKERS)]
                time.sleep(1)  # for the line to fill
                yield
            finally:
                self._over.set()
        uploader.result()
        self.replies = sum((each.result() for each in askers), Counter[bool]())

    def _keep_asking(self) -> Counter[bool]:
        replies = Counter[bool]()
        while not self._over.is_set():
            number = next(self._numbers)
            try:
                self._client.ask(f"{self._questions[number % len(self._questions)]} ({number})")
                replies[True] += 1
            except Refused:
                replies[False] += 1
        return replies

    def _keep_uploading(self) -> None:
        while not self._over.wait(0.5):
            self._top_up()

    def _top_up(self) -> None:
        if not self._large_file or self._client.is_ready(self._large_file):
            text = "\n\n".join(self._new_text() for _ in range(_LARGE_FILE_AGREEMENTS))
            self._large_file = self._client.upload_file("agreements.txt", text.encode())
        lacking = range(_BACKLOG - self._client.pending("jobs"))
        self._client.upload({"id": f"bulk-{next(self._numbers)}", "text": self._new_text()} for _ in lacking)

    def _new_text(self) -> str:
        """Every sentence is made new, so that none is found in the cache."""
        number = next(self._numbers)
        return str(self._texts[number % len(self._texts)]).replace(".", f" ({number}).")
