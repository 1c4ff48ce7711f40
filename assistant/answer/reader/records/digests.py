"""A meeting in brief, or one of its parts: who came, what was decided, who does what."""

import re
from collections.abc import Iterator, Sequence

from assistant.answer.evidence.stretches import Stretch
from assistant.answer.reader.blocks import headings_of
from assistant.answer.reader.excerpts import Excerpt
from assistant.answer.reader.records.entries import length
from assistant.answer.reader.units import with_nested
from retrieval.layout import ancestors
from retrieval.text.meetings import ACTIONS, ATTENDANCE, DECISIONS, REVISES, Part
from retrieval.text.words import fold

ROOM = 3000  # characters
_LONGEST_HEADING = 45  # a longer one that has the word is about something else
_LONGEST_OPENING = 400
_FACT = re.compile(r"[^\W\d][\w /]{1,30}: \S")  # as in "Place: room 4"

Ranked = tuple[float, Stretch, set[int]]


def summary(sections: Sequence[Stretch], room: int = ROOM) -> list[Excerpt]:
    """Decisions and actions come first, then each topic's opening, then details while there is room."""
    body = [each for each in sections if not is_headed(each, ATTENDANCE)]
    return _filled(sections, [unit for section in body for unit in _ranked(section)], room)


def parts_of(sections: Sequence[Stretch], parts: Sequence[Part], room: int = ROOM) -> list[Excerpt]:
    units: list[Ranked] = []
    for part in parts:
        headed = [unit for section in sections for unit in _under_heading(section, part)]
        units += headed
        if not headed or part is DECISIONS:
            others = (each for each in sections if not is_headed(each, ATTENDANCE))
            units += [unit for section in others for unit in _stating(section, part)]
    return _filled(sections, units, room)


def opening(sections: Sequence[Stretch]) -> list[Excerpt]:
    """The title and the lines under it, where minutes say when and where they met."""
    first = sections[0]
    lines = [
        line for n, line in enumerate(first.lines) if n < 2 or _FACT.match(first.texts[line.numbers.start])
    ]
    units = [(float(n), first, set(line.numbers)) for n, line in enumerate(lines)]
    excerpts = _filled(sections, units, _LONGEST_OPENING)
    return [Excerpt(each.stretch, each.numbers) for each in excerpts]


def is_headed(section: Stretch, part: Part) -> bool:
    headings = [fold(each) for each in headings_of(section.hits[0])]
    # An agenda's heading often stands over the whole meeting, so only the nearest heading counts there.
    near = headings if part in (ACTIONS, DECISIONS) else headings[-1:]
    return any(re.search(part.headed, each) and len(each) <= _LONGEST_HEADING for each in near)


def _under_heading(section: Stretch, part: Part) -> Iterator[Ranked]:
    is_whole, body = is_headed(section, part), _body(section)
    for index in body:
        text = fold(section.texts[section.lines[index].numbers.start])
        if is_whole:
            yield section.lines[index].depth, section, _with_parents(section, index)
        elif re.match(rf"\W*(?:\w+ )?{part.headed}[^:.]{{0,15}}(?::|$)", text):
            yield 0, section, with_nested(section, [index])
    if is_whole and not body and re.search(r"\d", section.texts[-1]):  # "Attendance: 26"
        yield 0, section, {len(section.texts) - 1}


def _stating(section: Stretch, part: Part) -> Iterator[Ranked]:
    for index in _body(section):
        if any(re.search(part.stated, fold(section.texts[n])) for n in section.lines[index].numbers):
            yield 1, section, _with_parents(section, index) | with_nested(section, [index])


def _ranked(section: Stretch) -> Iterator[Ranked]:
    is_outcome = is_headed(section, DECISIONS) or is_headed(section, ACTIONS)
    outcome = re.compile(f"{DECISIONS.stated}|{ACTIONS.stated}|{REVISES.pattern}")
    for place, index in enumerate(_body(section)):
        line, above = section.lines[index], _with_parents(section, index, whole=False)
        if re.match(rf"\W*{ATTENDANCE.headed}:", fold(section.texts[line.numbers.start])):
            continue
        for number in line.numbers:
            rank = 1 + line.depth + (number > line.numbers.start) + min(place / 10, 0.9)
            if is_outcome or place == number - line.numbers.start == 0:
                rank -= 1
            elif outcome.search(fold(section.texts[number])):
                rank = min(rank, 1.5)
            yield rank, section, above | {line.numbers.start, number}


def _body(section: Stretch) -> list[int]:
    """The indexes of the lines that have words, and not only a heading, a bullet or an address."""
    return [
        index
        for index, line in enumerate(section.lines)
        if line.role != "heading"
        and re.search(r"\w\w", re.sub(r"(?:[\w ]+: )?http\S+", "", section.texts[line.numbers.start]))
    ]


def _with_parents(section: Stretch, index: int, whole: bool = True) -> set[int]:
    above = {section.lines[each].numbers.start for each in ancestors(section.lines, index)}
    return above | set(section.lines[index].numbers) if whole else above


def _filled(sections: Sequence[Stretch], units: list[Ranked], room: int) -> list[Excerpt]:
    excerpts, is_cut = {each: Excerpt(each) for each in sections}, False
    for _, section, numbers in sorted(units, key=lambda unit: unit[0]):
        if (needed := length(section, numbers - excerpts[section].numbers)) <= room:
            excerpts[section].numbers |= numbers
            room -= needed
        else:
            is_cut = True
    return [Excerpt(each.stretch, each.numbers, is_cut=is_cut) for each in excerpts.values() if each.numbers]
