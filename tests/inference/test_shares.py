"""Who gets the models, counted in batches. Each batch is a letter, and takes 10 ms of a made-up clock."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.shares import COURTESY_SECONDS, Shares

QUESTIONS, BACKGROUND = False, True


class Lanes:
    def __init__(self, count=1):
        self.now = 100.0
        self.shares = Shares(count, lambda: self.now)

    def run(self, batches, before_each=lambda: None):
        order = ""
        for _ in range(batches):
            before_each()
            share, batch = self.shares.take()
            self.now += 0.01
            self.shares.charge(share, 0.01)
            order += batch
        return order


def test_a_long_request_does_not_starve_while_short_ones_keep_coming():
    lanes = Lanes()
    lanes.shares.add("acme", BACKGROUND, "L" * 50)

    def keep_three_short_ones_waiting():
        while sum(list(each) == ["s"] for each in waiting) < 3:
            lanes.shares.add("acme", BACKGROUND, "s")

    share, _ = lanes.shares.take()
    lanes.shares.charge(share, 0.01)
    waiting = share.requests
    assert lanes.run(200, keep_three_short_ones_waiting).count("L") == 49


def test_a_short_request_does_not_wait_for_the_end_of_a_long_one():
    lanes = Lanes()
    lanes.shares.add("acme", BACKGROUND, "L" * 50)
    lanes.shares.add("acme", BACKGROUND, "s")
    assert lanes.run(3) == "LsL"


@given(st.integers(1, 30), st.booleans())
def test_more_requests_win_a_tenant_no_more_of_the_time(requests, background):
    lanes = Lanes()
    for _ in range(requests):
        lanes.shares.add("flood", background, "f" * 40)
    lanes.shares.add("other", background, "o" * 40)
    assert 19 <= lanes.run(40).count("o") <= 21


def test_a_newcomer_goes_before_a_tenant_that_has_been_busy():
    lanes = Lanes()
    lanes.shares.add("flood", QUESTIONS, "f" * 200)
    lanes.run(100)
    lanes.shares.add("other", QUESTIONS, "o" * 10)
    assert lanes.run(11) == "o" * 10 + "f"


def test_steady_questions_leave_the_background_a_ninth():
    lanes = Lanes()
    lanes.shares.add("acme", QUESTIONS, "q" * 900)
    lanes.shares.add("acme", BACKGROUND, "b" * 900)
    assert 95 <= lanes.run(900).count("b") <= 105


@pytest.mark.parametrize(("used_before", "left_to_it"), [(3, 1), (10, 0)])
def test_lanes_are_kept_between_the_calls_of_a_lighter_users_question(used_before, left_to_it):
    lanes = Lanes(count=2)
    lanes.shares.add("flood", QUESTIONS, "f" * 20)
    lanes.run(used_before)
    lanes.shares.add("other", QUESTIONS, "oo")
    assert lanes.run(2) == "oo"
    assert len(list(iter(lanes.shares.take, None))) == left_to_it
    lanes.now += COURTESY_SECONDS * 1.01
    assert len(list(iter(lanes.shares.take, None))) == 2 - left_to_it


def test_a_light_user_who_never_stops_cannot_keep_the_lanes_idle():
    lanes, done = Lanes(count=2), 0
    lanes.shares.add("acme", BACKGROUND, "b" * 20_000)
    for tick in range(6000):
        if tick % 8 == 0:
            lanes.shares.add("light", QUESTIONS, "q")
        running = list(iter(lanes.shares.take, None))
        lanes.now += 0.01
        for share, batch in running:
            lanes.shares.charge(share, 0.01)
            done += batch == "b" and tick >= 3000
    assert done > 0.3 * 3000
