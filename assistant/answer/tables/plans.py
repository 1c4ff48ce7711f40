"""A question read as a query over one table, with whatever keeps that query from being its answer."""

from dataclasses import dataclass

from assistant.answer.tables.accounting import Accounts
from assistant.answer.tables.actions import read_action
from assistant.answer.tables.assembly import assembled
from assistant.answer.tables.choices import Unclear, Unsuited
from assistant.answer.tables.conditions import read_conditions
from assistant.answer.tables.confidence import Signals, fitted_weights, signals_of
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, RELATED, Links
from assistant.answer.tables.matches import Match
from assistant.answer.tables.reading import Reading
from assistant.answer.tables.views import View
from assistant.answer.tables.wording import Wording
from retrieval.tables.queries import Action, BadQuery, Query

SURE = 0.9
_OF_A_PROPOSAL, _MOST_CONFIDENCE = 0.75, 0.98
_OF_A_LOOK_UP = (Cue.WHO, Cue.WHERE, Cue.WHEN, Cue.LIST, Cue.HOW_MUCH, Cue.BY, Cue.EACH)


@dataclass(frozen=True)
class Plan:
    view: View
    wording: Wording
    query: Query
    fit: float  # how much of the question the table accounts for
    signals: Signals
    unknown: tuple[int, ...] = ()  # the places of the words that the query does not account for
    unclear: tuple[int, ...] | None = None  # the columns that may be meant; none if it is the year
    matches: tuple[Match, ...] = ()
    names_table: bool = False
    is_anchored: bool = False  # a word is surely of the table's titles or of a column's name
    refines: bool = False  # it follows up on the last query
    is_proposed: bool = False  # by a language model
    is_confirmed: bool = False  # a language model proposed the same query
    place: int | None = None  # of its table's best passage in the search

    @property
    def confidence(self) -> float:
        return (
            _OF_A_PROPOSAL
            if self.is_proposed
            else min(fitted_weights().chance(self.signals), _MOST_CONFIDENCE)
        )

    @property
    def is_doubtful(self) -> bool:
        return not self.is_confirmed and not self.is_proposed and self.confidence < fitted_weights().least

    @property
    def has_whole_value(self) -> bool:
        return any(each.is_whole and not each.is_guess for each in self.matches)

    @property
    def masked(self) -> list[int]:
        return [n for n in self.query.computed_from if n in self.view.masked]

    @property
    def is_whole(self) -> bool:
        return not (self.unknown or self.masked) and self.unclear is None

    @property
    def can_run(self) -> bool:
        """Whether it is whole, and picks rows or computes something of a table that is surely meant."""
        query = self.query
        computes = query.action is not Action.LIST or bool(query.first) or not self.is_look_up
        return self.is_whole and (bool(query.conditions) or (computes and self.is_anchored))

    @property
    def is_look_up(self) -> bool:
        """Whether a quoted row could answer it."""
        lists = any(
            cue is Cue.LIST and self.wording.words[own[0]].key != "which" for cue, own in self.wording.cues
        )
        computes = any(cue not in _OF_A_LOOK_UP for cue, _ in self.wording.cues) and not self.is_whole
        compares = any(each.comparison for each in self.wording.bounds)
        return self.query.action is Action.LIST and not (lists or compares or self.query.first or computes)


def plan(wording: Wording, view: View, before: Query | None = None) -> Plan:
    """With `before`, the question refines that query."""
    links = Links(wording, view)
    reading, query, unknown, unclear = Reading(links), None, set[int](), None
    try:
        read_conditions(reading)
        query = assembled(reading, _action(reading), before)
        query.check(view.columns)
    except Unclear as error:
        unclear = error.columns
    except Unsuited as error:
        unknown.update(n for n in error.places if n in wording.content or len(error.places) < 3)
        unknown.update(() if unknown else error.places)
    except BadQuery:
        reading, query, unknown = Reading(links), None, set(wording.content)
    query = query or Query(conditions=reading.conditions)
    signals: Signals = {}
    if unclear is None:
        accounts = Accounts(reading, query)
        unknown, signals = unknown | accounts.unknown, signals_of(reading, query, accounts)
    telling = [n for n in wording.content if not (wording.is_idle(n) or n in wording.cued)]
    return Plan(
        view,
        wording,
        query,
        _fit(reading) - len(unknown),
        signals,
        tuple(sorted(unknown)),
        unclear,
        tuple(reading.matches),
        any(links.to_table[n] >= RELATED for n in telling),
        any(max(links.to_table[n], links.strength(n)) >= ALIKE for n in telling),
        refines=before is not None,
    )


def _action(reading: Reading) -> Query | None:
    try:
        return read_action(reading)
    except Unclear as error:
        # Of one row, every column that may be meant can be shown.
        if not (reading.placed and reading.links.view.rows.meeting(reading.conditions)[:2].count() == 1):
            raise
        return Query(shown=error.columns)


def _fit(reading: Reading) -> float:
    links, wording = reading.links, reading.links.wording
    credit = {
        n: max(links.to_table[n], 0.8 * links.strength(n))
        * (0.3 if wording.is_idle(n) or n in wording.cued else 1)
        for n in wording.content
    }
    for places, _ in reading.placed:
        credit |= {n: max(credit[n], 0.5) for n in places if n in credit}
    for match in reading.matches:
        credit |= {
            n: max(credit[n], 0.6 + 0.4 * match.is_whole - 0.2 * match.is_guess)
            for n in match.places
            if n in credit
        }
    return sum(credit.values())
