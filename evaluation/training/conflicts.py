"""Fitting the conflict classifier, on labelled pairs and on the look-alikes of real documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from evaluation.sets import Row, linked_documents
from retrieval.chunks import whole_piece
from retrieval.index import new_chunk
from retrieval.models import Chunk, Document
from retrieval.spaces import active_space
from retrieval.text.language import detect_language
from retrieval.text.words import words
from trust.links.comparison import closest_pairs
from trust.links.copies import copied_statements
from trust.links.judge import is_comparable
from trust.links.pairs import NEAREST_COSINE, Pair, overlap
from trust.links.shortlist import neighbours, read_passages
from trust.links.signals import DISPUTES, Signals, dispute_of
from trust.links.statements import Statement, statements_of
from trust.models import Relation

# A line is "relation | title | sentence | title | sentence".
WRITTEN = Path(__file__).with_name("conflict_cases")
# Weighing them as much as pairs from whole documents raised more false conflicts in a real handbook.
WRITTEN_WEIGHT = 0.1
_PENALTY, _AS_QUOTED = 15, 0.8

Documents = frozenset[str]


@dataclass
class Example:
    pair: Pair
    conflicts: bool
    weight: float = 1
    signals: Signals = field(default_factory=dict)


def written_examples() -> Iterator[Example]:
    for file in sorted(WRITTEN.glob("*.txt")):
        for relation, *texts in (line.split(" | ") for line in file.read_text("utf-8").splitlines()):
            if (one := _statement(*texts[:2])) and (other := _statement(*texts[2:])):
                pair = Pair.of(one, other)
                if pair.cosine >= NEAREST_COSINE and is_comparable(pair):
                    yield Example(pair, relation == Relation.CONTRADICTS, WRITTEN_WEIGHT)


def _statement(title: str, text: str) -> Statement | None:
    chunk = new_chunk(Document(title=title), 0, whole_piece(text, detect_language(text)))
    return max(statements_of(chunk).values(), key=lambda each: len(each.text), default=None)


def examples_in(site_id: int, links: Sequence[Row]) -> Iterator[Example]:
    """Yields the pairs that linking would judge. Documents not listed as in conflict are taken to agree."""
    listed = {linked_documents(row): row for row in links if row["relation"] == Relation.CONTRADICTS}
    implied = _implied(links)
    for documents, pairs in _candidates(site_id).items():
        if documents in listed:
            yield from (Example(each, True) for each in _disputed(pairs, listed[documents].get("quotes")))
        elif documents not in implied:
            yield from (Example(each, False) for each in pairs)


def _implied(links: Sequence[Row]) -> set[Documents]:
    """What agrees with one side of a conflict may well be in conflict with the other."""
    agreeing = [
        linked_documents(row) for row in links if row["relation"] in (Relation.COPY, Relation.CORROBORATES)
    ]
    sides = [
        [{name}.union(*(each for each in agreeing if name in each)) for name in linked_documents(row)]
        for row in links
        if row["relation"] == Relation.CONTRADICTS
    ]
    return {frozenset((a, b)) for both in sides for a in both[0] for b in both[-1]}


def _candidates(site_id: int) -> dict[Documents, list[Pair]]:
    among, space = Chunk.objects.of_tenant(site_id).order_by("pk"), active_space()
    passages = {each.chunk.pk: each for each in read_passages(among, space)}
    found: dict[Documents, list[Pair]] = {}
    for pk, passage in passages.items():
        near = [passages[k] for k in neighbours(passage.chunk, among, space) if k in passages and k < pk]
        copied = {each.chunk.pk: [a for a, _ in copied_statements(passage, each)] for each in near}
        for other, pair in closest_pairs(passage, near):
            if pair.one not in copied[other.chunk.pk] and is_comparable(ordered := pair.in_order()):
                documents = frozenset(each.chunk.document.external_id for each in (passage, other))
                found.setdefault(documents, []).append(ordered)
    return found


def _disputed(pairs: list[Pair], quotes: list[str] | None) -> list[Pair]:
    """The pairs that the quotes name or, without quotes, the closest that has a point of dispute."""
    if not quotes:
        return [max(pairs, key=lambda each: each.cosine + 0.1 * (dispute_of(each) != "wording"))]

    def is_quoted(statement: Statement, quote: str) -> bool:
        return overlap(frozenset(statement.as_written), frozenset(words(quote))) >= _AS_QUOTED

    return [
        pair
        for pair in pairs
        if any(is_quoted(way.one, quotes[0]) and is_quoted(way.other, quotes[-1]) for way in pair.both_ways())
    ]


def fit(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """Returns each dispute's weights: a part that all share, and a part of its own."""
    names = list(examples[0].signals)
    scaler = StandardScaler()
    scaled = scaler.fit_transform([[each.signals[name] for name in names] for each in examples])
    # The last column is the intercept. It is enlarged so that the penalty holds it back less.
    shared = np.column_stack([scaled, np.full(len(examples), 3)])
    disputes = np.array([dispute_of(each.pair) for each in examples])
    given = np.hstack([shared, *(shared * (disputes == each)[:, None] for each in DISPUTES)])
    model = LogisticRegression(C=1 / _PENALTY, max_iter=2000)
    model.fit(given, [each.conflicts for each in examples], [each.weight for each in examples])
    common, *own = model.coef_.reshape(len(DISPUTES) + 1, -1)
    fitted = {}
    for dispute, both in zip(DISPUTES, common + np.array(own), strict=True):
        weights = both[:-1] / scaler.scale_
        intercept = model.intercept_[0] + 3 * both[-1] - weights @ scaler.mean_
        values = np.append(weights, intercept).round(4).tolist()
        fitted[dispute] = dict(zip([*names, "intercept"], values, strict=True))
    return fitted
