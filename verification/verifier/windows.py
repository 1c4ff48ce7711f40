"""Choosing the few source sentences that a claim is read against."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from verification.verifier.passages import Sources

_CANDIDATES = 12
_MOST_PASSAGES = 4
_WINDOW_LENGTH = 600
_SHORT_WINDOW = 250
_OVERLAP_WEIGHT = 0.3  # added to the cosine, whose useful range is about this wide
_CITED_BONUS = 0.02


@dataclass(frozen=True)
class Window:
    """Passages by their number, the best first."""

    needed: tuple[int, ...]  # each brings words of the claim that those before it lack
    nearby: tuple[int, ...]  # the next most similar, while there is room
    candidates: tuple[int, ...]
    cosine: float

    @property
    def best(self) -> tuple[int, ...]:
        return self.needed[:1]

    @property
    def whole(self) -> tuple[int, ...]:
        return self.needed + self.nearby


def find_window(
    terms: frozenset[str],
    vector: np.ndarray,
    sources: Sources,
    *,
    cited: Collection[int] = (),
    only: int | None = None,
) -> Window:
    """Picks a claim's passages. `cited` sources win ties; `only` limits it to one. Both count from 1."""
    cosines = sources.vectors @ vector
    weights = {term: sources.rarity(term) for term in sorted(terms)}
    scores = cosines + _CITED_BONUS * np.isin(sources.origins + 1, list(cited))
    total = sum(weights.values())
    for term in weights:
        if term in sources.postings:
            scores[sources.postings[term]] += _OVERLAP_WEIGHT * weights[term] / total
    allowed = np.arange(len(scores)) if only is None else np.flatnonzero(sources.origins + 1 == only)
    ranked = [int(number) for number in allowed[np.argsort(-scores[allowed], kind="stable")[:_CANDIDATES]]]

    needed = ranked[:1]
    while len(needed) < _MOST_PASSAGES:
        missing = terms.difference(*(sources.passages[n].terms for n in with_context(needed, sources)))
        gains = {
            number: sum(weights[term] for term in sorted(missing & sources.passages[number].terms))
            for number in ranked
            if len(premise([*needed, number], sources)) <= _WINDOW_LENGTH
        }
        if not any(gains.values()):
            break
        needed.append(max(gains, key=lambda number: gains[number] * scores[number] ** 2))

    chosen = list(needed)
    for number in ranked[1:3]:
        room = _WINDOW_LENGTH if len(chosen) == 1 else _SHORT_WINDOW
        if number not in chosen and len(premise([*chosen, number], sources)) <= room:
            chosen.append(number)
    return Window(
        tuple(needed), tuple(chosen[len(needed) :]), tuple(ranked), float(cosines[allowed].max(initial=0))
    )


def with_context(numbers: Collection[int], sources: Sources) -> list[int]:
    """Returns these passages' numbers and those of their contexts, in the sources' order."""
    contexts = (sources.passages[number].context for number in numbers)
    return sorted({*numbers, *(context for context in contexts if context is not None)})


def premise(numbers: Collection[int], sources: Sources) -> str:
    readings = dict.fromkeys(sources.passages[number].reading for number in with_context(numbers, sources))
    return " ".join(
        text if text.endswith(tuple(".!?:;,")) or len(readings) == 1 else f"{text}." for text in readings
    )
