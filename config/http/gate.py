"""The line of requests that use the models, shared by organization, then site, person and key."""

import itertools
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from time import monotonic

from config.http.callers import Caller, Group
from config.http.places import Places

_LONGEST_EXPECTED_WAIT = 30
_LONGEST_WAIT = 60
_LATELY = 10  # seconds for which a tenant counts as active after it ran
_LONG_RUN = 2  # seconds after which a request lets one more of its tenant's run beside it
_PAUSE_PER_REFUSAL, _LONGEST_PAUSE = 0.02, 2
_LOOK_AGAIN = 1  # shares also change as time passes


class Busy(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class State(Enum):
    WAITING = auto()
    RUNNING = auto()
    OUTSIDE = auto()  # waits for a language model or the web search
    RETURNING = auto()  # waits to run again, and is never refused
    REFUSED = auto()
    DONE = auto()


@dataclass(eq=False)
class Ticket:
    caller: Caller
    goes_outside: bool
    state: State = State.WAITING
    began: float = 0  # when it last took a running place
    seconds_run: float = 0
    called: threading.Event = field(default_factory=threading.Event)


@dataclass
class _Past:
    last_turn: int = 0
    last_ran: float = -inf
    usual_seconds: float = 1
    refusals: int = 0


class Gate:
    """Admits requests in turn by tenant. When the line is full, the one with the most requests gets Busy."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._tickets: list[Ticket] = []  # in order of arrival
        self._past: defaultdict[Group, _Past] = defaultdict(_Past)
        self._turns = itertools.count(1)
        self._lock = threading.RLock()  # the garbage collector may end the turn of a stream that was dropped

    @contextmanager
    def turn(self, caller: Caller, goes_outside: bool = False) -> Iterator[Ticket]:
        """Waits for a running place. A request that may call `outside` must say so here."""
        ticket = Ticket(caller, goes_outside)
        try:
            self._join(ticket)
            self._wait(ticket, _LONGEST_WAIT)
            if ticket.state is State.REFUSED:
                self._pause(ticket)
                with self._lock:
                    raise Busy(min(self._expected_wait(caller), _LONGEST_EXPECTED_WAIT))
            yield ticket
        finally:
            self._leave(ticket)

    @contextmanager
    def outside(self, ticket: Ticket) -> Iterator[None]:
        """Lends the ticket's running place to others during the block, and waits for one after it."""
        self._move(ticket, State.RUNNING, State.OUTSIDE)
        try:
            yield
        finally:
            if self._move(ticket, State.OUTSIDE, State.RETURNING):
                self._wait(ticket, inf)

    def _join(self, ticket: Ticket) -> None:
        with self._lock:
            too_slow = self._expected_wait(ticket.caller) > _LONGEST_EXPECTED_WAIT
            self._tickets.append(ticket)
            self._call_next()
            if ticket.state is State.WAITING and too_slow:
                self._set(ticket, State.REFUSED)
            elif len(waiting := self._in(State.WAITING)) > self._places.waiting:
                held = _by_group(self._tickets)
                heaviest = max(reversed(waiting), key=lambda each: [held[g] for g in each.caller.groups])
                self._set(heaviest, State.REFUSED)
            if len(self._tickets) > self._places.in_all:  # a pause may use only threads that nobody needs
                for paused in self._in(State.REFUSED):
                    paused.called.set()

    def _wait(self, ticket: Ticket, seconds: float) -> None:
        give_up = monotonic() + seconds
        while not ticket.called.wait(_LOOK_AGAIN):
            with self._lock:
                self._call_next()
                if ticket.state is State.WAITING and monotonic() >= give_up:
                    self._set(ticket, State.REFUSED)

    def _pause(self, ticket: Ticket) -> None:
        """Delays repeated refusals, or a client that retries at once would keep the processor busy."""
        with self._lock:
            past = self._past[ticket.caller]
            seconds = min(past.refusals * _PAUSE_PER_REFUSAL, _LONGEST_PAUSE)
            past.refusals += 1
            if len(self._tickets) <= self._places.in_all:
                ticket.called.clear()
        ticket.called.wait(seconds)

    def _move(self, ticket: Ticket, before: State, after: State) -> bool:
        with self._lock:
            if moves := ticket.state is before:
                self._set(ticket, after)
                self._call_next()
            return moves

    def _leave(self, ticket: Ticket) -> None:
        with self._lock:
            self._set(ticket, State.DONE)
            self._tickets = [each for each in self._tickets if each is not ticket]
            if ticket.seconds_run:
                past = self._past[ticket.caller]
                past.usual_seconds += (min(ticket.seconds_run, _LONGEST_WAIT) - past.usual_seconds) / 10
            present, since = _by_group(self._tickets), monotonic() - _LATELY
            kept = {g: past for g, past in self._past.items() if present[g] or past.last_ran > since}
            self._past = defaultdict(_Past, kept)
            self._call_next()

    def _set(self, ticket: Ticket, state: State) -> None:
        now = monotonic()
        if ticket.state is State.RUNNING:
            ticket.seconds_run += now - ticket.began
            for group in ticket.caller.groups:
                self._past[group].last_ran = now
        if state is State.RUNNING:
            ticket.began, turn = now, next(self._turns)
            for group in ticket.caller.groups:
                self._past[group].last_turn = turn
        ticket.state = state
        if state in (State.OUTSIDE, State.RETURNING):
            ticket.called.clear()
        else:
            ticket.called.set()

    def _call_next(self) -> None:
        while ticket := self._next():
            self._set(ticket, State.RUNNING)

    def _next(self) -> Ticket | None:
        """Of those that may run, the one whose tenant runs the least, and then had its turn longest ago."""
        running = self._in(State.RUNNING)
        started = self._in(State.RUNNING, State.OUTSIDE, State.RETURNING)
        outside = _by_group(each for each in started if each.goes_outside)
        line = self._in(State.RETURNING) + [
            each
            for each in self._in(State.WAITING)
            if not each.goes_outside or self._has_room_outside(each.caller, outside)
        ]
        allowed = {caller for caller in {each.caller for each in line} if self._may_run(caller, running)}
        held = _by_group(running)
        return min(
            (each for each in line if each.caller in allowed),
            key=lambda each: [(held[group], self._past[group].last_turn) for group in each.caller.groups],
            default=None,
        )

    def _may_run(self, caller: Caller, running: list[Ticket]) -> bool:
        """A caller with nothing running may take a spare place, so that it need not wait for a flood."""
        is_idle = all(each.caller != caller for each in running)
        if len(running) >= self._places.at_once + self._places.spare * is_idle:
            return False
        for tenant in caller.tenants:
            began = [each.began for each in running if tenant in each.caller.tenants]
            all_are_long = max(began, default=inf) < monotonic() - _LONG_RUN
            if len(began) >= self._share(tenant) + is_idle + all_are_long:
                return False
        return True

    def _share(self, tenant: Group) -> int:
        """All running places for a tenant alone. Else half an even share, as those that run slow the rest."""
        since = monotonic() - _LATELY
        active = {group for group, past in self._past.items() if past.last_ran > since}
        active.update(_by_group(self._in(State.RUNNING)))
        others = sum(group != tenant and group[:-1] == tenant[:-1] for group in active)
        return max(1, self._places.at_once // (2 * (others + 1))) if others else self._places.at_once

    def _has_room_outside(self, caller: Caller, held: Counter[Group]) -> bool:
        """Each leaves as many places free as it holds. The last few are for organizations that hold none."""
        free = self._places.outside - sum(count for group, count in held.items() if len(group) == 1)
        own = sum(held[group] for group in caller.groups) / len(caller.groups)
        return free > (own + self._places.outside // 6 if own else 0)

    def _expected_wait(self, caller: Caller) -> float:
        """Counts only the caller's own requests, and only the time for which they run here."""
        ahead = sum(each.caller == caller for each in self._in(State.WAITING))
        return ahead * self._past[caller].usual_seconds / min(map(self._share, caller.tenants))

    def _in(self, *states: State) -> list[Ticket]:
        return [each for each in self._tickets if each.state in states]


def _by_group(tickets: Iterable[Ticket]) -> Counter[Group]:
    return Counter(group for each in tickets for group in each.caller.groups)
