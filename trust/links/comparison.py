"""Comparing a passage with its neighbours, within a fixed budget."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from trust.links.agreement import agree, may_agree
from trust.links.copies import copied_statements
from trust.links.judge import conflict, may_conflict
from trust.links.pairs import NEAREST_COSINE, Pair
from trust.links.shortlist import Passage, is_prose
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

    def is_within(other: Passage) -> bool:
        return other.chunk.document_id == passage.chunk.document_id

    for other in neighbours:
        for one, another in [] if is_within(other) else copied_statements(passage, other):
            add(other, one, another, Relation.COPY)
    judged = Counter[int]()
    for other, pair in closest_pairs(passage, neighbours):
        if judged.total() == MOST_JUDGED:
            break
        taken = (other.chunk.pk, pair.one.number) in ours or (other.chunk.pk, pair.other.number) in theirs
        if taken or judged[pair.one.number] == _MOST_JUDGED_PER_STATEMENT:
            continue
        ordered, within = pair.in_order(), is_within(other)
        if within and not (
            is_prose(passage.chunk, pair.one.number) and is_prose(other.chunk, pair.other.number)
        ):
            continue
        is_independent = not (within or passage.chunk.is_quoted or other.chunk.is_quoted)
        disputed, confirmed = may_conflict(ordered, within), is_independent and may_agree(ordered)
        judged[pair.one.number] += disputed or confirmed
        if disputed and conflict(ordered, within):
            add(other, pair.one, pair.other, Relation.CONTRADICTS)
        elif confirmed and agree(ordered):
            add(other, pair.one, pair.other, Relation.CORROBORATES)
    return links


def closest_pairs(passage: Passage, neighbours: Sequence[Passage]) -> list[tuple[Passage, Pair]]:
    """Returns the pairs of statements that are worth a look, the closest first."""
    pairs = []
    for other in neighbours:
        cosines = passage.vectors @ other.vectors.T
        best = np.maximum(cosines.max(axis=1, keepdims=True), cosines.max(axis=0, keepdims=True))
        for row, column in np.argwhere(cosines >= NEAREST_COSINE):
            cosine, behind = float(cosines[row, column]), float(best[row, column] - cosines[row, column])
            pairs.append((other, Pair(passage.statements[row], other.statements[column], cosine, behind)))
    return sorted(pairs, key=lambda found: -found[1].cosine)[:_MOST_SCREENED]
