import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.protocol import Model, Run
from inference.scheduler import RecentResults, Scheduler

EMBEDDER = Model("embed", "lengths")


class HeldEngine:
    """Records its batches, and runs each only when let go."""

    def __init__(self, turns=0):
        self.batches = []
        self.turns = threading.Semaphore(turns)

    def run(self, items):
        self.batches.append(items)
        assert self.turns.acquire(timeout=30)
        return np.array([[len(text)] for (text,) in items])


def one_batch_each(letter, count):
    return [(letter * (3000 + number),) for number in range(count)]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@given(st.lists(st.integers(0, 5000), min_size=1))
def test_rows_come_back_in_the_order_asked(lengths):
    scheduler = Scheduler(lambda model: HeldEngine(turns=len(lengths)), lanes=2)
    assert scheduler.run(Run(EMBEDDER, [("x" * n,) for n in lengths]))[:, 0].tolist() == lengths


def test_a_question_waits_for_one_background_batch_only():
    engine = HeldEngine()
    scheduler = Scheduler(lambda model: engine, lanes=1, clock=lambda: len(engine.batches) / 100)
    with ThreadPoolExecutor() as callers:
        callers.submit(scheduler.run, Run(EMBEDDER, one_batch_each("b", 3), background=True))
        wait_until(lambda: engine.batches)
        callers.submit(scheduler.run, Run(EMBEDDER, one_batch_each("q", 3)))
        wait_until(lambda: scheduler.waiting == 5)
        engine.turns.release(6)
    assert "".join(batch[0][0][0] for batch in engine.batches) == "bqqqbb"


@pytest.mark.parametrize(("is_thread_safe", "at_once"), [(True, 2), (False, 1)])
def test_only_an_engine_that_says_so_runs_in_two_lanes_at_once(is_thread_safe, at_once):
    engine = HeldEngine()
    engine.is_thread_safe = is_thread_safe
    scheduler = Scheduler(lambda model: engine, lanes=2)
    with ThreadPoolExecutor() as callers:
        callers.submit(scheduler.run, Run(EMBEDDER, one_batch_each("a", 3)))
        wait_until(lambda: scheduler.waiting == 1 and len(engine.batches) >= at_once)
        started = len(engine.batches)
        engine.turns.release(3)
    assert started == at_once


def test_the_work_of_a_caller_that_gave_up_is_dropped():
    engine = HeldEngine()
    scheduler = Scheduler(lambda model: engine, lanes=1)
    with pytest.raises(TimeoutError):
        scheduler.run(Run(EMBEDDER, one_batch_each("a", 5)), abandoned=lambda: True)
    engine.turns.release(5)
    wait_until(lambda: not scheduler.waiting)
    assert len(engine.batches) <= 1


def test_a_result_is_reused_only_for_the_same_model_and_whole_input():
    engine = HeldEngine(turns=9)
    scheduler = Scheduler(lambda model: engine)
    for model, text in [(EMBEDDER, "a"), (EMBEDDER, "a"), (EMBEDDER, "ab"), (Model("embed", "other"), "a")]:
        scheduler.run(Run(model, [(text,)]))
    assert engine.batches == [[("a",)], [("ab",)], [("a",)]]


def test_the_cache_forgets_what_was_used_longest_ago():
    recent = RecentResults(capacity=2)
    recent.put(EMBEDDER, ("a",), np.ones(1))
    recent.put(EMBEDDER, ("b",), np.ones(1))
    recent.get(EMBEDDER, ("a",))
    recent.put(EMBEDDER, ("c",), np.ones(1))
    assert [text for text in "abc" if recent.get(EMBEDDER, (text,)) is not None] == ["a", "c"]
