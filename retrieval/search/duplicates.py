"""Dropping copies from a ranked list. Two passages that may say different things both stay."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache

import numpy as np

from retrieval.models import VectorSpace
from retrieval.search.hits import Hit
from retrieval.search.semantic import sentence_sums
from retrieval.text.literals import extract
from retrieval.text.negation import reverses_or_narrows
from retrieval.text.words import words

SAME_COSINE = 0.92
_SHARED_WORDS = 0.7


def best_distinct(hits: Sequence[Hit], count: int, space: VectorSpace) -> list[Hit]:
    """The best `count` by fused score. Of copies, the one that does best once trust counts is kept."""
    sums = cache(lambda: sentence_sums(hits[0].chunk.site_id, [hit.chunk.pk for hit in hits], space))
    ranked = sorted(hits, key=lambda hit: (hit.aside, -hit.fused * hit.chunk.trust_score))
    kept: list[tuple[Hit, set[str]]] = []
    for number, hit in enumerate(ranked):
        best_left = min(map(_rank, ranked[number:]))
        if sum(_rank(other) <= best_left for other, _ in kept) >= count:
            break
        ours = set(words(hit.chunk.text))
        alike = (other for other, theirs in kept if len(ours & theirs) >= _SHARED_WORDS * len(ours | theirs))
        if not any(_is_copy(hit, other, sums) for other in alike):
            kept.append((hit, ours))
    return sorted((hit for hit, _ in kept), key=_rank)[:count]


def _rank(hit: Hit) -> tuple[bool, float]:
    return hit.aside, -hit.fused


def may_disagree(one: str, other: str, language: str) -> bool:
    """Whether two near copies may differ in meaning: a swapped word, or another figure, name or negation.

    Embeddings cannot tell this: "before" and "after" give nearly the same vector.
    """
    ours, theirs = words(one), words(other)
    for edit, start, end, other_start, other_end in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        changed = " ".join(ours[start:end] + theirs[other_start:other_end])
        if edit == "replace" or (edit != "equal" and _changes_meaning(changed, language)):
            return True
    return _values(one, language) != _values(other, language)


def _changes_meaning(added: str, language: str) -> bool:
    return reverses_or_narrows(added, language) or "t" in added.split()  # all that "can't" adds to "can"


def _values(text: str, language: str) -> set[object]:
    return {literal.value for literal in extract(text, language)}


def _is_copy(hit: Hit, other: Hit, sums: Callable[[], dict[int, np.ndarray]]) -> bool:
    if hit.chunk.partial or other.chunk.partial:
        return False  # they may differ in what is masked, and their stored vectors would tell
    if hit.chunk.keyword_only or other.chunk.keyword_only:
        return hit.chunk.text == other.chunk.text
    if hit.chunk.text != other.chunk.text and may_disagree(
        hit.chunk.text, other.chunk.text, hit.chunk.language
    ):
        return False
    first, second = (sums().get(each.chunk.pk) for each in (hit, other))
    if first is None or second is None:  # deleted just now
        return False
    return bool(first @ second >= SAME_COSINE * np.linalg.norm(first) * np.linalg.norm(second))
