"""Dropping copies from a ranked list. Passages that differ in a figure, a name or a negation both stay."""

import re
from collections.abc import Sequence

import numpy as np

from retrieval.models import VectorSpace
from retrieval.search.hits import Hit
from retrieval.search.semantic import sentence_vectors
from retrieval.text.words import fold, words

SAME_COSINE = 0.92
_SHARED_WORDS = 0.7
_DECISIVE = frozenset(
    """not no never nor without t except nao nunca nem sem nenhum nenhuma exceto
    minimum maximum minimo maximo minima maxima before after antes depois
    one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty
    ninety hundred thousand million billion dois duas tres quatro cinco seis sete oito nove dez onze doze
    quinze vinte trinta quarenta cinquenta sessenta noventa cem mil milhao milhoes bilhao bilhoes
    minutes hours days weeks months years minutos horas dias semanas meses anos uteis corridos""".split()  # noqa: SIM905
)
_FIGURE_OR_NAME = re.compile(r"\d+|(?<=[\w,] )[A-ZÀ-Ý]\w*")


def without_duplicates(ranked: Sequence[Hit], space: VectorSpace) -> list[Hit]:
    kept: dict[frozenset[str], list[Hit]] = {}
    distinct = []
    for hit in ranked:
        alike = kept.setdefault(_specifics(hit.chunk.text), [])
        if not any(_is_copy(hit, better, space) for better in alike):
            alike.append(hit)
            distinct.append(hit)
    return distinct


def _specifics(text: str) -> frozenset[str]:
    return frozenset(map(fold, _FIGURE_OR_NAME.findall(text))) | _DECISIVE.intersection(words(text))


def _is_copy(hit: Hit, other: Hit, space: VectorSpace) -> bool:
    if hit.chunk.partial or other.chunk.partial:
        return False  # they may differ in what is masked, and their stored vectors would tell
    ours, theirs = set(words(hit.chunk.text)), set(words(other.chunk.text))
    if len(ours & theirs) < _SHARED_WORDS * len(ours | theirs):
        return False
    first, second = (sentence_vectors(each.chunk, space).sum(axis=0) for each in (hit, other))
    return bool(first @ second >= SAME_COSINE * np.linalg.norm(first) * np.linalg.norm(second))
