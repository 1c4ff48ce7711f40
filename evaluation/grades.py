"""Judging answers and rankings by a set's labels, never by the verifier."""

import math
import re
from collections.abc import Collection, Sequence

from retrieval.tables.cells import read_figure

_MARK = re.compile(r" ?\[\d+\]")
_NUMERIC = re.compile(r"=-?\d+(?:\.\d+)?")
_FIGURE = re.compile(r"\d(?:[\d.,]*\d)?")
_WORD = re.compile(r"\w+")


def contains_answer(text: str, answers: Collection[str]) -> bool:
    """Whether the text has any of the answers, ignoring letter case, spacing and citation marks."""
    plain = _plain(_MARK.sub("", text))
    return any(_plain(answer) in plain for answer in answers)


def as_words(text: str) -> str:
    """Returns the lower-case words with a space around each, so that `in` ignores punctuation."""
    return f" {' '.join(_WORD.findall(_MARK.sub('', text).casefold()))} "


def needs_met(text: str, needs: Collection[str]) -> int:
    """A need such as "=1234.5" is met by that number, to two places and in either language's spelling."""
    said = as_words(text)
    return sum(
        _has_number(text, need[1:]) if _NUMERIC.fullmatch(need) else as_words(need) in said for need in needs
    )


def _has_number(text: str, number: str) -> bool:
    figures = filter(None, map(read_figure, _FIGURE.findall(_MARK.sub("", text))))
    return any(
        abs(abs(float(number)) - float(value)) < 0.0051 for each in figures for value in each.values.values()
    )


def hit_at(ranking: Sequence[str], relevant: Collection[str], k: int) -> bool:
    return any(document in relevant for document in ranking[:k])


def ndcg_at(ranking: Sequence[str], relevant: Collection[str], k: int) -> float:
    gains = [1 / math.log2(place + 2) for place in range(k)]
    found = sum(gain for gain, document in zip(gains, ranking, strict=False) if document in relevant)
    return found / sum(gains[: len(set(relevant))])


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
