"""The order in which a page is read: down each column, and across what spans them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from retrieval.readers.pdf.geometry import Box, Text, around, joined, lines
from retrieval.readers.tables import is_figure

_NARROWEST_COLUMN = 9  # times the size of the type
_MOST_GUTTERS = 8


def regions(boxes: Sequence[Box]) -> Iterator[list[Box]]:
    """Parts of the page that are each one column, in reading order."""
    bands = _bands(boxes)
    starts = Counter(round(box.left / 3) * 3 for box in boxes if isinstance(box, Text) and " " in box.text)
    best: tuple[int, int, float] = (0, 0, 0)
    for gutter in (left - 3.0 for left, count in starts.most_common(_MOST_GUTTERS) if count > 1):
        end = 0
        for crossed, group in groupby(bands, lambda band: any(b.left < gutter < b.right for b in band)):  # noqa: B023
            run = list(group)
            start, end = end, end + len(run)
            if not crossed and len(run) > best[1] - best[0]:
                run = _until_written_apart(run, gutter)
                if len(run) > best[1] - best[0] and _are_columns(_flat(run), gutter):
                    best = start, start + len(run), gutter
    start, end, gutter = best
    if not end:
        yield from [list(boxes)] if boxes else []
        return
    inside = _flat(bands[start:end])
    left, right = [b for b in inside if b.centre < gutter], [b for b in inside if b.centre >= gutter]
    for part in (_flat(bands[:start]), left, right, _flat(bands[end:])):
        yield from regions(part)


def _until_written_apart(run: list[list[Box]], gutter: float) -> list[list[Box]]:
    """Drops what follows both columns in the file and lies below both, such as a wide table."""
    written = sorted(
        (box.order, number, box.centre < gutter)
        for number, band in enumerate(run)
        for box in band
        if isinstance(box, Text)
    )
    sides = [list(side) for _, side in groupby(written, lambda each: each[2])]
    if len(sides) < 3 or not sides[0][0][2] or min(len(sides[0]), len(sides[1])) < 3:
        return run
    last = max(number for _, number, _ in sides[0] + sides[1])
    is_below = all(number > last for side in sides[2:] for _, number, _ in side)
    return run[: last + 1] if is_below else run


def _flat(bands: Sequence[list[Box]]) -> list[Box]:
    return [box for band in bands for box in band]


def _bands(boxes: Sequence[Box]) -> list[list[Box]]:
    """Strips of the page, with nothing but white between one and the next."""
    bands: list[list[Box]] = []
    bottom = 0.0
    for box in sorted(boxes, key=lambda box: box.top):
        if not bands or box.top + 2 > bottom:
            bands.append([])
            bottom = box.bottom
        bands[-1].append(box)
        bottom = max(bottom, box.bottom)
    return bands


def _are_columns(boxes: list[Box], gutter: float) -> bool:
    """Whether the gutter parts two columns of prose, and not those of a table, which is read across."""
    texts = [box for box in boxes if isinstance(box, Text)]
    sides = [[text for text in texts if (text.centre < gutter) == is_left] for is_left in (True, False)]
    if not all(sides) or len(lines(sides[0])) < 3 or not all(map(_is_prose, sides)):
        return False
    if around(sides[1])[1] > around(sides[0])[3]:
        return False
    # Programs write a table row by row, and columns one after the other.
    written = [text.centre < gutter for text in sorted(texts, key=lambda text: text.order)]
    if sum(a != b for a, b in pairwise(written)) <= max(2, min(map(len, sides)) / 4):
        return True
    return all(map(_reads_on, sides))


def _is_prose(side: list[Text]) -> bool:
    left, _, right, _ = around(side)
    is_wide = right - left > _NARROWEST_COLUMN * median(text.size for text in side)
    worded = sum(len(text.text) for text in side if text.text.count(" ") > 1 and not is_figure(text.text))
    return is_wide and worded > 0.6 * sum(len(text.text) for text in side)


def _reads_on(side: list[Text]) -> bool:
    stack = [joined(line) for line in lines(side)]
    return sum(line.text[0].islower() for line in stack) > 0.55 * len(stack)
