"""Judging answers and rankings by a set's labels, never by the verifier."""

import math
import re
from collections.abc import Collection, Sequence

_MARK = re.compile(r" ?\[\d+\]")
_WORD = re.compile(r"\w+")


def contains_answer(text: str, answers: Collection[str]) -> bool:
    """Whether the text has any of the answers, ignoring letter case, spacing and citation marks."""
    plain = _plain(_MARK.sub("", text))
    return any(_plain(answer) in plain for answer in answers)


def as_words(text: str) -> str:
    """Returns the lower-case words with a space around each, so that `in` ignores punctuation."""
    return f" {' '.join(_WORD.findall(_MARK.sub('', text).casefold()))} "


def needs_met(text: str, needs: Collection[str]) -> int:
    said = as_words(text)
    return sum(as_words(need) in said for need in needs)


def hit_at(ranking: Sequence[str], relevant: Collection[str], k: int) -> bool:
    return any(document in relevant for document in ranking[:k])


def ndcg_at(ranking: Sequence[str], relevant: Collection[str], k: int) -> float:
    gains = [1 / math.log2(place + 2) for place in range(k)]
    found = sum(gain for gain, document in zip(gains, ranking, strict=False) if document in relevant)
    return found / sum(gains[: len(set(relevant))])


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
