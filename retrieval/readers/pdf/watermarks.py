"""Watermarks that run level with the text, and would otherwise be read into the lines that they cross."""

from bisect import bisect
from collections.abc import Sequence
from itertools import groupby
from statistics import median
from typing import Any, NamedTuple

from retrieval.readers.pdf.geometry import Box, Text, phrases

Word = dict[str, Any]

_PALE, _VERY_PALE, _WHITE = 0.45, 0.68, 0.99  # from 0 for black
_TRANSPARENT = 0.7
_LARGE = 1.8  # times the usual size


class _Style(NamedTuple):
    size: float
    lightness: float
    opacity: float
    tag: str  # "Artifact", "Pagination" or none

    @property
    def is_faint(self) -> bool:
        """White text is on a dark ground, where it stands out."""
        return self.opacity < _TRANSPARENT or _PALE < self.lightness < _WHITE


def take_watermarks(words: list[Word], page: Box, known: set[str]) -> tuple[list[Word], list[str]]:
    """The other words, and the watermarks. `known` gathers those of earlier pages."""
    runs: list[tuple[_Style, Text, range]] = []
    for style, group in groupby(enumerate(words), lambda each: _style(each[1])):
        own = [_text(word, order) for order, word in group]
        found = phrases(own)
        ends = [phrase.order for phrase in found[1:]] + [own[-1].order + 1]
        runs += [(style, phrase, range(phrase.order, end)) for phrase, end in zip(found, ends, strict=True)]
    plain = [(style, text) for style, text, _ in runs if not style.is_faint and not style.tag]
    body = plain or [(style, text) for style, text, _ in runs]
    usual = median([style.size for style, text in body for _ in text.text.split()] or [0])
    by_height = sorted(((style, text) for style, text, _ in runs), key=lambda run: run[1].middle)
    marks = {
        (style, text.text)
        for style, text, _ in runs
        if _is_set_apart(style, text, usual, page, known) or _crosses(style, text, usual, by_height)
    }
    # The other lines of a watermark may fall where there is no text.
    styles = {style for style, _ in marks if style.is_faint and style.size >= _LARGE * usual}
    taken = [run for run in runs if run[0] in styles or (run[0], run[1].text) in marks]
    known.update(text.text for _, text, _ in taken)
    places = {place for _, _, span in taken for place in span}
    texts = [
        " ".join(dict.fromkeys(text.text for _, text, _ in same))
        for _, same in groupby(taken, lambda run: run[0])
    ]
    return [word for place, word in enumerate(words) if place not in places], texts


def _style(word: Word) -> _Style:
    return _Style(round(word["size"]), *word["ink"])


def _text(word: Word, order: int) -> Text:
    left, top, right, bottom = word["box"]
    return Text(left, top, right, bottom, word["text"], word["size"] or 1, order=order)


def _is_set_apart(style: _Style, text: Text, usual: float, page: Box, known: set[str]) -> bool:
    """Whether it is a watermark wherever the page's text lies."""
    height, width = page.bottom - page.top, page.right - page.left
    is_inside = abs(text.middle - page.middle) < 0.33 * height
    is_large = style.size >= _LARGE * usual
    if style.tag == "Pagination" and abs(text.middle - page.middle) < 0.36 * height:  # past any header
        return True
    if style.tag and is_inside and (0 if is_large else _VERY_PALE) <= style.lightness < _WHITE:
        return True
    if not style.is_faint or not is_large or not any(map(str.isalpha, text.text)):
        return False
    is_centred = is_inside and abs(text.centre - page.centre) < 0.15 * width
    is_ghostly = style.lightness > _VERY_PALE and style.size >= 2.5 * usual
    return text.text in known or is_inside and style.opacity < 0.5 or is_centred and is_ghostly


def _crosses(style: _Style, text: Text, usual: float, by_height: Sequence[tuple[_Style, Text]]) -> bool:
    """Whether it is printed across text that is smaller or darker than itself."""
    is_large = style.size >= _LARGE * usual
    if not (style.is_faint or style.tag or is_large) or sum(map(str.isalpha, text.text)) < 3:
        return False
    # The box of large type reaches well beyond its letters, over a subtitle set close to it.
    reach = (0.45 if style.is_faint or style.tag else 0.3) * text.size + 0.25 * usual * (not is_large)
    start, end = (bisect(by_height, text.middle + y, key=lambda run: run[1].middle) for y in (-reach, reach))
    return any(
        min(text.right, other.right) - max(text.left, other.left) > 2 * under.size
        and other.text != text.text  # its shadow
        and (
            style.size >= _LARGE * under.size
            or style.is_faint
            and style.lightness > under.lightness + 0.2
            or bool(style.tag)
            and not under.tag
        )
        for under, other in by_height[start:end]
    )
