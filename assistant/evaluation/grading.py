"""Judging answers and rankings by a set's labels, never by the verifier."""

import math
import re
from collections.abc import Collection, Sequence

_MARK = re.compile(r" ?\[\d+\]")


def contains_answer(text: str, answers: Collection[str]) -> bool:
    """Whatever the letter case and spacing. A citation mark is not the figure that was asked for."""
    plain = _plain(_MARK.sub("", text))
    return any(_plain(answer) in plain for answer in answers)


def hit_at(ranking: Sequence[str], relevant: Collection[str], k: int) -> bool:
    return any(document in relevant for document in ranking[:k])


def ndcg_at(ranking: Sequence[str], relevant: Collection[str], k: int) -> float:
    gains = [1 / math.log2(place + 2) for place in range(k)]
    found = sum(gain for gain, document in zip(gains, ranking, strict=False) if document in relevant)
    return found / sum(gains[: len(set(relevant))])


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
