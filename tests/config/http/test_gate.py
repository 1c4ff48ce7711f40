"""The order of turns. Tickets are moved without threads, on a clock that the test sets."""

import pytest

from config.http import gate as gate_module
from config.http.callers import Caller
from config.http.gate import Busy, Gate, State
from config.http.places import Places

pytestmark = pytest.mark.any_model

FLOODER = Caller(1, 1, 1, 1)
OTHER_KEY, COLLEAGUE, OTHER_SITE = Caller(1, 1, 1, 2), Caller(1, 1, 2), Caller(1, 2, 3)
STRANGER = Caller(2, 3, 4)
ANYONE_ELSE = pytest.mark.parametrize("other", [OTHER_KEY, COLLEAGUE, OTHER_SITE, STRANGER])


class Line(Gate):
    now = 0

    def send(self, caller, count=1, goes_outside=False):
        tickets = [gate_module.Ticket(caller, goes_outside) for _ in range(count)]
        for ticket in tickets:
            self._join(ticket)
        return tickets

    def finish_oldest(self):
        ticket = min(self._in(State.RUNNING), key=lambda each: each.began)
        self.now += 0.01
        self._leave(ticket)
        return ticket.caller

    def hang(self):
        while running := self._in(State.RUNNING):
            self._move(running[0], State.RUNNING, State.OUTSIDE)

    def pass_time(self, seconds):
        self.now += seconds
        self._call_next()


@pytest.fixture
def line(monkeypatch):
    line = Line(Places(at_once=4, waiting=16, outside=24))
    monkeypatch.setattr(gate_module, "monotonic", lambda: line.now)
    return line


def count(tickets, state):
    return sum(each.state is state for each in tickets)


def test_a_tenant_alone_has_every_place_in_order_of_arrival(line):
    flood = line.send(FLOODER, 22)
    line.finish_oldest()
    expected = [State.DONE] + [State.RUNNING] * 4 + [State.WAITING] * 15 + [State.REFUSED] * 2
    assert [each.state for each in flood] == expected


@ANYONE_ELSE
def test_a_newcomer_runs_at_once_and_its_next_request_takes_the_flooders_place_in_line(line, other):
    flood = line.send(FLOODER, 20)
    assert [each.state for each in line.send(other, 2)] == [State.RUNNING, State.WAITING]
    assert (count(flood, State.REFUSED), flood[-1].state) == (1, State.REFUSED)


@pytest.mark.parametrize(
    "crowd",
    [lambda n: Caller(1, n, n), lambda n: Caller(1, 1, n), lambda n: Caller(1, 1, 1, n)],
    ids=["sites", "people", "keys"],
)
def test_more_sites_people_or_keys_win_an_organization_no_more_turns(line, crowd):
    for n in range(30):
        line.send(crowd(n))
    theirs = line.send(STRANGER, 4)
    assert (theirs[0].state, count(theirs, State.REFUSED)) == (State.RUNNING, 0)
    assert [line.finish_oldest() for _ in range(15)].count(STRANGER) == 4


def test_when_even_the_spare_places_are_taken_a_newcomer_is_next(line):
    for organization in range(10, 20):
        line.send(Caller(organization, organization, organization), 2)
    line.send(Caller(30, 30, 30))
    for _ in range(8):
        line.finish_oldest()
    [newcomer] = line.send(STRANGER)
    assert newcomer.state is State.WAITING
    line.finish_oldest()
    assert newcomer.state is State.RUNNING


@pytest.mark.parametrize("other", [OTHER_SITE, STRANGER])
def test_a_flood_is_held_to_one_place_while_others_were_active_lately(line, other):
    line.send(other)
    line.finish_oldest()
    flood = line.send(FLOODER, 10)
    assert count(flood, State.RUNNING) == 1
    line.pass_time(3)  # one long request must not stop a tenant's others
    assert count(flood, State.RUNNING) == 2
    line.pass_time(10)
    assert count(flood, State.RUNNING) == 4


@ANYONE_ELSE
def test_questions_on_a_hanging_model_are_bounded_and_hold_no_place_that_others_need(line, other):
    flood = line.send(FLOODER, 20, goes_outside=True)
    line.hang()
    flood += line.send(FLOODER, 20, goes_outside=True)
    assert [count(flood, state) for state in (State.OUTSIDE, State.WAITING, State.REFUSED)] == [10, 16, 14]
    line.pass_time(11)
    assert count(line.send(FLOODER, 3), State.RUNNING) == 3  # even its own searches
    assert count(line.send(other, goes_outside=True), State.RUNNING) == 1


def test_questions_on_a_hanging_model_are_bounded_in_all(line):
    tickets = []
    for organization in range(12):
        tickets += line.send(Caller(organization, organization, organization), 12, goes_outside=True)
        line.hang()
        assert organization > 6 or tickets[-12].state is State.OUTSIDE
    assert count(tickets, State.OUTSIDE) == 24
    assert count(line.send(STRANGER), State.RUNNING) == 1


def test_a_request_that_returns_is_not_refused_and_goes_before_its_callers_new_ones(line):
    [away] = line.send(FLOODER, goes_outside=True)
    line.hang()
    line.send(FLOODER, 20)
    line._move(away, State.OUTSIDE, State.RETURNING)
    line.send(FLOODER, 5)
    assert away.state is State.RETURNING
    line.finish_oldest()
    assert away.state is State.RUNNING


@pytest.mark.parametrize(("hangs", "refused"), [(True, 0), (False, 1)])
def test_only_a_callers_own_running_time_makes_its_line_too_slow(line, hangs, refused):
    for _ in range(10):
        [ticket] = line.send(FLOODER, goes_outside=True)
        if hangs:
            line.hang()
        line.pass_time(30)
        line._move(ticket, State.OUTSIDE, State.RETURNING)
        line._leave(ticket)
    assert count(line.send(FLOODER, 12), State.REFUSED) == refused
    assert count(line.send(STRANGER, 5), State.REFUSED) == 0


def test_repeated_refusals_are_delayed_but_only_on_threads_that_nobody_needs(line, monkeypatch):
    pauses = []
    monkeypatch.setattr("threading.Event.wait", lambda event, wait: event.is_set() or pauses.append(wait))
    line.send(FLOODER, 20)
    refused = line.send(FLOODER, 28)
    for ticket in refused:
        line._pause(ticket)
    assert (pauses[0], len(set(pauses)), max(pauses)) == (0, 28, pauses[-1])
    assert not any(ticket.called.is_set() for ticket in refused)
    line.send(STRANGER)
    assert all(ticket.called.is_set() for ticket in refused)


def test_nobody_waits_over_a_minute_and_nothing_is_kept_of_those_who_left(line, monkeypatch):
    line.send(FLOODER, 4)
    monkeypatch.setattr("threading.Event.wait", lambda event, wait: line.pass_time(wait) or event.is_set())
    with pytest.raises(Busy), line.turn(FLOODER):
        pass
    assert line.now == 61
    for _ in range(4):
        line.finish_oldest()
    line.pass_time(11)
    with line.turn(STRANGER):
        pass
    assert (line._tickets, set(line._past)) == ([], set(STRANGER.groups))
