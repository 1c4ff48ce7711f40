"""A question as far as it has been read against one table."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from assistant.answer.tables import grammar
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import Links
from assistant.answer.tables.matches import Match
from retrieval.tables.keys import parts
from retrieval.tables.queries import MOST_VALUES, Comparison, Condition


@dataclass
class Reading:
    links: Links
    matches: list[Match] = field(default_factory=list)
    placed: list[tuple[range, Condition]] = field(default_factory=list)
    used: set[int] = field(default_factory=set)  # the places of the words that are accounted for
    named: set[int] = field(default_factory=set)  # cues and figures that are words of a column's name
    flags: set[int] = field(default_factory=set)  # columns of yes and no that are filtered by being named
    dropped: set[int] = field(default_factory=set)  # words that some cell has by chance
    first: int | None = None  # the 3 of "top 3"

    @property
    def free(self) -> list[int]:
        return [
            n for n in self.links.wording.content if n not in self.used and n not in self.links.wording.aside
        ]

    @property
    def filtered(self) -> set[int]:
        return {condition.column for _, condition in self.placed}

    def cues(self, *wanted: Cue) -> list[range]:
        """The places of these cues, where their words are not part of something else."""
        taken = self.used | self.named | self.links.wording.aside
        return [own for cue, own in self.links.wording.cues if cue in wanted and taken.isdisjoint(own)]

    def add(self, places: range, condition: Condition) -> None:
        self.placed.append((places, condition))
        self.used.update(places)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """Values of one column are alternatives where the question lists them."""
        merged: list[tuple[range, Condition]] = []
        for places, condition in sorted(self.placed, key=lambda each: each[0].start):
            last = merged[-1] if merged and merged[-1][1].column == condition.column else None
            if last and self._lists(last[0], places) and (both := either(last[1], condition)):
                merged[-1] = (places, both)
            else:
                merged.append((places, condition))
        return tuple(dict.fromkeys(condition for _, condition in merged))

    @property
    def unsaid_alternatives(self) -> list[int]:
        """The places of each "or" between two conditions that a query can only both apply."""
        wording, placed = self.links.wording, sorted(self.placed, key=lambda each: each[0].start)
        return [
            n
            for (before, one), (after, other) in zip(placed, placed[1:], strict=False)
            for n in range(before[-1] + 1, after[0])
            if wording.words[n].key in grammar.EITHER
            and not (one.column == other.column and either(one, other))
        ]

    @property
    def listed(self) -> int | None:
        """The column of which the question lists several values, as in "in Reno and in Boise"."""
        single = [condition for _, condition in self.placed]
        merged = (each for each in self.conditions if each not in single and not each.negated)
        return next(
            (each.column for each in merged if each.test is Comparison.EQUAL or self.cues(Cue.EACH)), None
        )

    def _lists(self, one: range, other: range) -> bool:
        wording = self.links.wording
        between = wording.text[wording.words[one[-1]].end : wording.words[other[0]].start]
        has_mark = ("," in between or "/" in between) and not wording.between(one[-1], other[0])
        return has_mark or not grammar.JOINS.isdisjoint(parts(between))


def either(one: Condition, other: Condition) -> Condition | None:
    tests = {one.test, other.test}
    if (
        tests == {Comparison.BETWEEN} and "-" in one.values[1][1:] and not (one.negated or other.negated)
    ):  # two periods in a row
        is_next = date.fromisoformat(other.values[0]) - date.fromisoformat(one.values[1]) == timedelta(1)
        return replace(one, values=(one.values[0], other.values[1])) if is_next else None
    if not tests <= {Comparison.EQUAL, Comparison.CONTAINS} or (other.negated and not one.negated):
        return None
    test = Comparison.CONTAINS if Comparison.CONTAINS in tests else Comparison.EQUAL
    return replace(one, test=test, values=tuple(dict.fromkeys((*one.values, *other.values)))[:MOST_VALUES])
