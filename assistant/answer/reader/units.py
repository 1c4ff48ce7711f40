"""The unit that a sentence is read in: its paragraph, its list, its rule with the provisos."""

import re
from collections.abc import Mapping, Sequence

from assistant.answer.evidence.stretches import Stretch
from retrieval.layout import ancestors
from retrieval.text.references import follows_on

_LONGEST_LIST = 3500  # characters; a longer one is a document in itself
_SHORT_LIST, _SHORT_PARAGRAPH, _SHORT_PROVISOS, _SHORT_LABEL = 500, 600, 450, 25
_NEARLY_AS_LIKELY = 0.4
_STEP = re.compile(r"(\d{1,2})[.)] ")


class Unit:
    """The numbers of the sentences that go with one sentence of a stretch."""

    def __init__(
        self, stretch: Stretch, number: int, chances: Mapping[int, float], wants_all: bool, is_best: bool
    ) -> None:
        self.stretch, self.lines, self.chances, self.wants_all = stretch, stretch.lines, chances, wants_all
        self.numbers = with_label(stretch, number)
        self.is_cut = False
        index = stretch.line_of[number]
        if is_best:
            self._add_paragraph(index)
        self._add_what_it_leans_on(number, is_best)
        self._add_what_it_announces(number)
        if self.lines[index].role == "item":
            self._add_list(index)
        self.numbers = {each for each in self.numbers if self.lines[stretch.line_of[each]].role != "heading"}

    def _add_paragraph(self, index: int) -> None:
        provisos = [n for n, line in enumerate(self.lines) if line.parent == index and line.is_proviso]
        for numbers, room in (
            (set(self.lines[index].numbers), _SHORT_PARAGRAPH),
            (with_nested(self.stretch, provisos), _SHORT_PROVISOS),
        ):
            if self.stretch.length(numbers) <= room:
                self.numbers |= numbers

    def _add_what_it_leans_on(self, number: int, is_best: bool) -> None:
        index, texts = self.stretch.line_of[number], self.stretch.texts
        line = self.lines[index]
        opens_entry = line.role != "paragraph" and number == line.numbers.start
        if number and not opens_entry and follows_on(texts[number - 1], texts[number]):
            self.numbers |= with_label(self.stretch, number - 1)
        for above in ancestors(self.lines, index) if is_best or not line.is_proviso else ():
            self.numbers |= with_label(self.stretch, self.lines[above].numbers[-1])

    def _add_what_it_announces(self, number: int) -> None:
        index, texts = self.stretch.line_of[number], self.stretch.texts
        announces, entries = texts[number].endswith((":", "?")), entries_under(self.stretch, index)
        ends_line = number == self.lines[index].numbers[-1]
        if entries and ((announces and ends_line) or self.wants_all):
            self.numbers.add(self.lines[index].numbers[-1])
            self._add_entries(self._with_later_steps(entries))
        elif announces and number + 1 < len(texts):
            self.numbers.add(number + 1)

    def _add_list(self, index: int) -> None:
        """Adds the rest of the item's list if all was asked for, several items are likely, or it is short."""
        steps = [n for n in [*ancestors(self.lines, index), index] if self._step(n)]
        siblings = self._siblings(steps[0] if steps and self.wants_all else index)
        likely = sorted(
            (max(self.chances.get(n, 0) for n in self.lines[s].numbers) for s in siblings), reverse=True
        )
        are_all_likely = len(likely) > 2 and likely[2] >= _NEARLY_AS_LIKELY * likely[0]
        are_labelled = all(": " in self.stretch.texts[self.lines[each].numbers.start] for each in siblings)
        is_short = self.stretch.length(with_nested(self.stretch, siblings)) <= _SHORT_LIST
        if self.wants_all or are_all_likely or (is_short and not are_labelled):
            self._add_entries(self._with_later_steps(siblings))

    def _siblings(self, index: int) -> list[int]:
        start = end = index
        while start and self.lines[start - 1].role == "item":
            start -= 1
        while end + 1 < len(self.lines) and self.lines[end + 1].role == "item":
            end += 1
        return [n for n in range(start, end + 1) if self.lines[n].parent == self.lines[index].parent]

    def _with_later_steps(self, entries: list[int]) -> list[int]:
        """Extends numbered steps in both directions, past interruptions such as a note or a caption."""
        steps, depth = list(entries), self.lines[entries[0]].depth
        for direction, edge in ((-1, entries[0]), (1, entries[-1])):
            wanted = self._step(edge) and self._step(edge) + direction
            for n in range(edge + direction, len(self.lines) if direction > 0 else -1, direction):
                if wanted and self._step(n) and self.lines[n].depth == depth:
                    steps += [n] * (self._step(n) == wanted)
                    wanted = wanted + direction if self._step(n) == wanted else 0
        return sorted(steps)

    def _step(self, index: int) -> int:
        found = _STEP.match(self.stretch.texts[self.lines[index].numbers.start])
        return int(found[1]) if found and self.lines[index].role == "item" else 0

    def _add_entries(self, entries: Sequence[int]) -> None:
        """Adds the entries with all that is nested in them or, if too long, the first sentences that fit."""
        whole = with_nested(self.stretch, entries)
        if self.stretch.length(whole) <= _LONGEST_LIST:
            self.numbers |= whole
            return
        self.is_cut = True
        for entry in entries:
            if self.stretch.length(self.numbers) < _LONGEST_LIST:
                self.numbers.add(self.lines[entry].numbers.start)


def with_label(stretch: Stretch, number: int) -> set[int]:
    """Returns the sentence, plus its line's first if that opens an item or is a label such as "Art. 5."."""
    line = stretch.lines[stretch.line_of[number]]
    is_label = len(stretch.texts[line.numbers.start]) <= _SHORT_LABEL
    return {number, line.numbers.start} if is_label or line.role == "item" else {number}


def entries_under(stretch: Stretch, index: int) -> list[int]:
    return [n for n, line in enumerate(stretch.lines) if line.parent == index and not line.is_proviso]


def with_nested(stretch: Stretch, entries: Sequence[int]) -> set[int]:
    """The sentences of these lines and of all that hang from them."""
    inside = set(entries)
    for n, line in enumerate(stretch.lines):
        if line.parent in inside:
            inside.add(n)
    return {number for n in inside for number in stretch.lines[n].numbers}
