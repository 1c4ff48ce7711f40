"""Putting each of a form's values after its label, and each tick box before its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from retrieval.readers.pdf.geometry import TICKS, Box, Text, joined, lines, phrases

_LETTER_WIDTH = 0.5  # times the size of the type, as are the distances below
_NEAR = 3
_FARTHEST_CAPTION = 1.3
_MOST_LABEL_WORDS = 8
_MOST_FIELDS = 1000  # more is a grid
_BLANK = re.compile(r"[_.…]{3}[_.…/ ]*|_+")


@dataclass(slots=True)
class Value(Text):
    """What a field holds, which may be nothing, at the place of its first line."""

    frame: Box | None = None


def with_fields(words: list[Text], fields: Sequence[tuple[str, Box]]) -> list[Text]:
    size = median(word.size for word in words) if words else 10
    if len(fields) <= _MOST_FIELDS:
        words = [rest for word in words for rest in _without_blanks(word, fields)]
    placed: list[Text] = []
    for order, (text, frame) in enumerate(fields, 1 + max((word.order for word in words), default=0)):
        middle = frame.middle if frame.bottom - frame.top < 2.6 * size else frame.top + size
        right = min(frame.right, frame.left + max(len(text), 1) * _LETTER_WIDTH * size)
        box = frame.left + 1, middle - size / 2, frame.right if text in TICKS else right, middle + size / 2
        placed.append(Value(*box, " ".join(text.split()), size, order=order, frame=frame))
    # A form made from a printed one has its fields over the printed boxes.
    boxes = [frame for text, frame in fields if text in TICKS]
    return [w for w in words if len(w.text) > 1 or not any(box.holds(w) for box in boxes)] + placed


def _without_blanks(word: Text, fields: Sequence[tuple[str, Box]]) -> Iterator[Text]:
    """The word without the line that was printed to write on, if a field stands there."""
    if not _BLANK.search(word.text) or not any(
        frame.shares_width_with(word) and frame.top < word.bottom and word.top < frame.bottom
        for _, frame in fields
    ):
        yield word
        return
    width = (word.right - word.left) / len(word.text)
    for rest in re.finditer(r"\S+", _BLANK.sub(lambda blank: " " * len(blank[0]), word.text)):
        left, right = (word.left + width * place for place in rest.span())
        yield replace(word, text=rest[0], left=left, right=right)


def labelled_phrases(words: Sequence[Text]) -> list[Text]:
    """The phrases of a page or cell. Fields in a grid stay in their places, to be read as a table."""
    fields = [word for word in words if is_field(word)]
    if not fields or len(fields) > _MOST_FIELDS:
        return phrases(word for word in words if word.text)
    printed = _phrases_between_fields(words)
    rows = [_with_left_labels(line) for line in _lines(printed, fields)]
    texts = _with_captions([text for row in rows for text in row])
    return [text for line in lines(text for text in texts if text.text) for text in _run_together(line)]


def is_field(word: Text) -> bool:
    return isinstance(word, Value) or word.text in TICKS


def _phrases_between_fields(words: Sequence[Text]) -> list[Text]:
    runs: list[list[Text]] = [[]]
    for word in words:
        if is_field(word):
            runs.append([])
        else:
            runs[-1].append(word)
    return [phrase for run in runs for phrase in phrases(run)]


def _lines(printed: list[Text], fields: list[Text]) -> list[list[Text]]:
    """A field joins the nearest line beside it, since few are set exactly level with their labels."""
    level = []
    for field in fields:
        frame = _frame(field)
        beside = [
            text
            for text in printed
            if frame.top - 2 < text.middle < frame.bottom + 2
            and (text.right < frame.left + field.size or text.left > frame.right - field.size)
        ]
        near = min(beside, key=lambda text: abs(text.middle - field.middle), default=field)
        level.append(replace(field, top=near.top, bottom=near.bottom, size=near.size))
    return lines([*printed, *level])


def _frame(text: Text) -> Box:
    return text.frame if isinstance(text, Value) and text.frame else text


def _with_left_labels(line: list[Text]) -> list[Text]:
    """Joins each box on the line to its label on either side, and each value to the label at its left."""
    line = _with_ticks_first(line)
    done: list[Text] = []
    for text, following in zip(line, [*line[1:], None], strict=True):
        label = done[-1] if done else None
        if (
            not isinstance(text, Value)
            or text.text in TICKS
            or not label
            or is_field(label)
            or label.is_entry
            and label.text[0] not in TICKS
        ):
            done.append(text)
        elif isinstance(following, Value) and following.text not in TICKS and not label.text.endswith(":"):
            done.append(text)  # a row of a grid
        elif following and re.match(r"[a-zà-ú,.;)]", following.text) and not is_field(following):
            done[-1] = replace(_entry([label, text]), is_entry=False, right=_frame(text).right)  # a sentence
        else:
            done[-1] = _entry([_as_label(label), text])
    return done


def _with_ticks_first(line: list[Text]) -> list[Text]:
    places = [place for place, text in enumerate(line) if text.text in TICKS]
    gaps = [(_gap(line, place, -1), _gap(line, place, 1)) for place in places]
    left, right = (sum(sides[side] for sides in gaps) for side in (0, 1))
    if not places or min(left, right) == float("inf") and all(b - a == 1 for a, b in pairwise(places)):
        return line
    found: dict[int, Text] = dict(enumerate(line))
    for place, (before, after) in zip(places, gaps, strict=True):
        # The boxes of a line have their labels on one side. Most have them at the right.
        is_left = left * 1.5 < right if min(left, right) < float("inf") else before < after
        other = place - 1 if is_left else place + 1
        if min(before, after) == float("inf") or other not in found or found[other].is_entry:
            continue
        box, label = line[place], found.pop(other)
        question = re.match(r".*[:?] (?=\S)", label.text) if is_left and len(places) > 1 else None
        opening = question[0] if question else ""
        text = f"{opening}{box.text} {label.text.removeprefix(opening).rstrip(':' * is_left)}"
        edges = min(box.left, label.left), max(box.right, label.right)
        found[place] = replace(label, text=text, left=edges[0], right=edges[1], bold=False, is_entry=True)
    return [found[place] for place in sorted(found)]


def _gap(line: list[Text], place: int, step: int) -> float:
    """The distance from a box to the label on one side, or infinity if what is there can't be its label."""
    if not 0 <= place + step < len(line) or is_field(label := line[place + step]):
        return float("inf")
    box = line[place]
    gap = max(label.left - box.right, box.left - label.right, 1)
    beyond = place + 2 * step
    is_a_cell = gap > _NEAR * label.size and 0 <= beyond < len(line) and line[beyond].text not in TICKS
    return float("inf") if is_a_cell and not line[beyond].text.endswith((":", "?")) else gap


def _with_captions(texts: list[Text]) -> list[Text]:
    """Joins the values that are still alone to the labels right above or under them."""
    values = [text for text in texts if isinstance(text, Value) and text.text not in TICKS]
    free = {id(text): text for text in texts if not is_field(text) and not text.is_entry}
    done = [text for text in texts if text.text in TICKS or text.is_entry]
    for value in values:
        frame = _frame(value)
        near = [text for text in free.values() if _distance(text, frame) < _FARTHEST_CAPTION * text.size]
        in_grid = any(
            other is not value and _distance(_frame(other), frame) < 0.7 * value.size for other in values
        )
        # Values come from the top down, so a label that is still free above is no other's.
        label = min(near, key=lambda text: (text.middle > value.middle, _distance(text, frame)), default=None)
        if label and not in_grid:
            del free[id(label)]
            entry = _entry([_as_label(label), value])
            done.append(replace(entry, right=max(label.right, value.right)))
        else:
            done.append(value)
    return [*done, *free.values()]


def _distance(box: Box, frame: Box) -> float:
    """How far above or under the field the box is."""
    if not box.shares_width_with(frame) or box.left < frame.left - 20:
        return float("inf")
    return max(frame.top - box.bottom, box.top - frame.bottom, 0)


def _as_label(label: Text) -> Text:
    is_name = label.text[-1].isalnum() and label.text.count(" ") < _MOST_LABEL_WORDS
    return replace(label, text=f"{label.text}:") if is_name else label


def _entry(parts: Sequence[Text]) -> Text:
    first, text = parts[0], " ".join(part.text for part in parts if part.text)
    right = max(part.right for part in parts)
    return Text(
        first.left, first.top, right, first.bottom, text, first.size, order=first.order, is_entry=True
    )


def _run_together(line: list[Text]) -> list[Text]:
    """One phrase for a line of entries, or several such lines would be taken for a table with headers."""
    if len(line) > 1 and all(text.is_entry for text in line[1:]):
        parts = [
            replace(text, text=f"{text.text};") if text.is_entry and following.text[0] not in TICKS else text
            for text, following in pairwise(line)
        ]
        return [_entry([*parts, line[-1]])]
    done = line[:1]
    for text in line[1:]:
        if text.left - done[-1].right < text.size:
            done[-1] = joined([done[-1], text])
        else:
            done.append(text)
    return done
