"""Comparing a passage with its neighbours, within a fixed budget."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from trust.links.copies import copied_statements
from trust.links.judge import NEAREST_COSINE, Pair, is_worth_judging, judge
from trust.links.shortlist import Passage
from trust.links.statements import Statement
from trust.models import Link, Relation

_MOST_SCREENED = 300  # pairs of statements that get the tests that call no model
MOST_JUDGED, _MOST_JUDGED_PER_STATEMENT = 16, 8


def find_links(passage: Passage, neighbours: Sequence[Passage]) -> list[Link]:
    """Returns unsaved links. A statement gets at most one with each neighbour, to the closest match."""
    links: list[Link] = []
    ours, theirs = set(), set()

    def add(other: Passage, one: Statement, another: Statement, relation: Relation) -> None:
        ours.add((other.chunk.pk, one.number))
        theirs.add((other.chunk.pk, another.number))
        links.append(Link.between(passage.chunk, one.number, other.chunk, another.number, relation))

    for other in neighbours:
        for one, another in copied_statements(passage, other):
            add(other, one, another, Relation.COPY)
    judged = Counter[int]()
    closest_first = sorted(_pairs(passage, neighbours), key=lambda found: -found[1].cosine)
    for other, pair in closest_first[:_MOST_SCREENED]:
        if judged.total() == MOST_JUDGED:
            break
        taken = (other.chunk.pk, pair.one.number) in ours or (other.chunk.pk, pair.other.number) in theirs
        if not taken and judged[pair.one.number] < _MOST_JUDGED_PER_STATEMENT and is_worth_judging(pair):
            judged[pair.one.number] += 1
            relation = judge(pair)
            second_hand = passage.chunk.is_quoted or other.chunk.is_quoted
            if relation and not (second_hand and relation == Relation.CORROBORATES):
                add(other, pair.one, pair.other, relation)
    return links


def _pairs(passage: Passage, neighbours: Sequence[Passage]) -> Iterator[tuple[Passage, Pair]]:
    for other in neighbours:
        cosines = passage.vectors @ other.vectors.T
        for row, column in np.argwhere(cosines >= NEAREST_COSINE):
            yield other, Pair(passage.statements[row], other.statements[column], float(cosines[row, column]))
