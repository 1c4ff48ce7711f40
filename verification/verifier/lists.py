"""The lists that a claim may be counting, adding up or ranking."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from retrieval.layout import MARKER
from retrieval.text.literals import Kind, Literal, Quantity
from retrieval.text.meetings import ATTENDANCE
from retrieval.text.words import fold, stems
from verification.verifier.arithmetic import Mention, are_alike, size_of
from verification.verifier.claims import Claim
from verification.verifier.passages import Passage, Sources

_LISTED = re.compile(r"[,;] (?:and |e )?| and | e ")
_TICKED = re.compile(r"^\W*(?:\[[xX]\]|☒) ")
_UNTICKED = re.compile(r"^\W*(?:\[ \]|☐) |(?i:\babsent|\bausente)")
_WERE_THERE = re.compile(rf"{ATTENDANCE.asked}|{ATTENDANCE.headed}|\b(?:contou com|compareceram)\b")
_LONGEST_ITEM = 30


@dataclass(frozen=True)
class Listing:
    items: list[str]
    passages: list[int]
    is_meant: bool  # its heading or lead-in names what the claim counts


def listings(claim: Claim, counted: str, near: Sequence[int], sources: Sources) -> list[Listing]:
    """The lists that are named for what is counted, and then those of the first of `near`."""
    found, were_there = [], _WERE_THERE.search(fold(claim.statement))
    for source in dict.fromkeys(sources.passages[number].source for number in near):
        for items, places, label in _lists_of(source, sources):
            of_people = were_there and re.search(ATTENDANCE.headed, fold(label))
            is_meant = bool(of_people) or counted in stems(label, sources.passages[places[0]].language)
            is_at_hand = near[0] in sources.with_context(places) and not were_there
            if len(items) > 1 and (is_meant or is_at_hand):
                found.append(Listing([item[:_LONGEST_ITEM] for item in items], places, is_meant))
    return sorted(found, key=lambda listing: not listing.is_meant)


def figure_columns(near: Sequence[int], sources: Sources) -> list[list[Mention]]:
    """The figures of a list whose items are all alike, by their place in the item, as if it were a table."""
    lists = [
        places for _, places, _ in _lists_of(sources.passages[near[0]].source, sources) if len(places) > 1
    ]
    items = next((places for n in near for places in lists if n in sources.with_context(places)), [])
    rows = [[Mention(each, n) for each in _amounts(sources.passages[n])] for n in items]
    if len({len(row) for row in rows}) != 1:
        return []
    numbering = list(range(1, len(rows) + 1))
    columns = (list(column) for column in zip(*rows, strict=True))
    alike = (column for column in columns if are_alike(column))
    return [column for column in alike if [size_of(each.literal) for each in column] != numbering]


def _amounts(passage: Passage) -> Iterator[Literal]:
    for each in passage.literals:
        if isinstance(each.value, Quantity) and not each.loose:
            yield each
        elif each.kind is Kind.DATE and each.text.isdecimal():  # 1639 votes look like a year
            yield replace(each, kind=Kind.NUMBER, value=Quantity(int(each.text)))


def _lists_of(source: int, sources: Sources) -> Iterator[tuple[list[str], list[int], str]]:
    """Yields (items, their passages, what they stand under), for bullets and for lists in a sentence."""
    headings = " ".join(sources.texts[source].frame.title.split(" > ")[1:])
    bullets: dict[int | None, list[int]] = {}
    for number, passage in enumerate(sources.passages):
        if passage.source != source:
            continue
        label, _, listed = passage.reading.rstrip(".").rpartition(": ")
        if label:
            yield [each for each in _LISTED.split(listed) if not _UNTICKED.search(each)], [number], label
        if _opens_an_item(passage) and not _UNTICKED.search(passage.reading):
            bullets.setdefault(passage.context, []).append(number)
    for above, numbers in bullets.items():
        items = [_TICKED.sub("", sources.passages[number].reading).lstrip("-*• ") for number in numbers]
        yield items, numbers, f"{headings} {'' if above is None else sources.passages[above].reading}"


def _opens_an_item(passage: Passage) -> bool:
    text, start = passage.origin.text, passage.evidence.start
    before = text[text.rfind("\n", 0, start) + 1 : start].lstrip()
    return bool(MARKER.fullmatch(before) if before else MARKER.match(passage.evidence.text))
