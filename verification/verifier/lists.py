"""The lists that a claim may be counting, adding up or ranking."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from retrieval.layout import MARKER
from retrieval.text.literals import Kind, Literal, Quantity
from retrieval.text.meetings import ATTENDANCE
from retrieval.text.words import fold, stems
from verification.verifier.arithmetic import Mention, are_alike, size_of
from verification.verifier.columns import Figures
from verification.verifier.passages import Passage, with_context

_LISTED = re.compile(r"[,;] (?:and |e )?| and | e ")
_TICKED = re.compile(r"^\W*(?:\[[xX]\]|☒) ")
_UNTICKED = re.compile(r"^\W*(?:\[ \]|☐) |(?i:\babsent|\bausente)")
_WERE_THERE = re.compile(rf"{ATTENDANCE.asked}|{ATTENDANCE.headed}|\b(?:contou com|compareceram)\b")
_LONGEST_ITEM = 30


@dataclass(frozen=True)
class Listing:
    items: list[str]
    passages: list[int]
    label: str  # what it stands under


class Lists:
    """The lists of one source: bullets, and those in a sentence. They are known by their place."""

    def __init__(self, passages: Sequence[Passage], numbers: range) -> None:
        self._passages = passages
        self._all = list(_lists_of(passages, numbers))
        self._around: dict[int, list[int]] = defaultdict(list)  # by a passage in or above them
        for place, listing in enumerate(self._all):
            for number in with_context(passages, listing.passages):
                self._around[number].append(place)
        self._columns: dict[int, list[Figures]] = {}

    def named_for(self, counted: str, statement: str) -> list[Listing]:
        """Those whose heading or lead-in names what the statement counts."""
        of_people = self._of_people if _WERE_THERE.search(fold(statement)) else []
        return [self._all[place] for place in sorted({*self._by_term.get(counted, ()), *of_people})]

    def at_hand(self, number: int, statement: str) -> list[Listing]:
        """Those that the passage is in or leads to. People who were there need a list that says so."""
        places = [] if _WERE_THERE.search(fold(statement)) else self._around.get(number, [])
        return [self._all[place] for place in places if len(self._all[place].items) > 1]

    def figure_columns(self, near: Sequence[int]) -> list[Figures]:
        """The figures of a list whose items are all alike, by their place in the item, as in a table."""
        around = (place for number in near for place in self._around.get(number, ()))
        place = next((each for each in around if len(self._all[each].passages) > 1), None)
        if place is None:
            return []
        if place not in self._columns:
            self._columns[place] = _columns_of(self._all[place].passages, self._passages)
        return self._columns[place]

    @cached_property
    def _by_term(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for place, listing in enumerate(self._all):
            if len(listing.items) > 1:
                for term in stems(listing.label, self._passages[listing.passages[0]].language):
                    found[term].append(place)
        return found

    @cached_property
    def _of_people(self) -> list[int]:
        return [
            place
            for place, listing in enumerate(self._all)
            if len(listing.items) > 1 and re.search(ATTENDANCE.headed, fold(listing.label))
        ]


def _columns_of(items: Sequence[int], passages: Sequence[Passage]) -> list[Figures]:
    rows = [[Mention(each, n) for each in _amounts(passages[n])] for n in items]
    if len({len(row) for row in rows}) != 1:
        return []
    numbering = list(range(1, len(rows) + 1))
    columns = (Figures(column) for column in zip(*rows, strict=True))
    alike = (column for column in columns if are_alike(column))
    return [column for column in alike if [size_of(each.literal) for each in column] != numbering]


def _amounts(passage: Passage) -> Iterator[Literal]:
    for each in passage.literals:
        if isinstance(each.value, Quantity) and not each.loose:
            yield each
        elif each.kind is Kind.DATE and each.text.isdecimal():  # 1639 votes look like a year
            yield replace(each, kind=Kind.NUMBER, value=Quantity(int(each.text)))


def _lists_of(passages: Sequence[Passage], numbers: range) -> Iterator[Listing]:
    bullets: dict[int | None, list[int]] = {}
    for number in numbers:
        passage = passages[number]
        label, _, listed = passage.reading.rstrip(".").rpartition(": ")
        if label:
            items = [each[:_LONGEST_ITEM] for each in _LISTED.split(listed) if not _UNTICKED.search(each)]
            yield Listing(items, [number], label)
        if _opens_an_item(passage) and not _UNTICKED.search(passage.reading):
            bullets.setdefault(passage.context, []).append(number)
    for above, own in bullets.items():
        headings = " ".join(passages[own[0]].frame.title.split(" > ")[1:])
        items = [_TICKED.sub("", passages[n].reading).lstrip("-*• ")[:_LONGEST_ITEM] for n in own]
        yield Listing(items, own, f"{headings} {'' if above is None else passages[above].reading}")


def _opens_an_item(passage: Passage) -> bool:
    text, start = passage.origin.text, passage.evidence.start
    before = text[text.rfind("\n", 0, start) + 1 : start].lstrip()
    return bool(MARKER.fullmatch(before) if before else MARKER.match(passage.evidence.text))
