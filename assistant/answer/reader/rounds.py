"""Giving the candidates to the reader, a few at a time, until one of them surely answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import expit

import inference
from assistant.answer.reader.passages import item_of, readable
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found

# For each round: the total of passages read by its end, and the reader's logit that is enough to stop.
# A round has two passages, one for each core. Reading on to the twelfth answered no more questions.
_ROUNDS = ((2, 1.5), (4, 0), (6, -1), (8, -1))
# Gaps in fused score. A passage _OUT_OF_REACH behind the best hardly ever answers. One within _LEVEL of a
# sure passage may answer as well and be more trusted, so reading goes on.
_OUT_OF_REACH, _LEVEL = 0.4, 0.03
_ALWAYS_IN_REACH = 5  # one rare keyword can put a wrong passage far ahead


@dataclass(frozen=True)
class Read:
    hit: Hit
    logit: float
    sentences: dict[int, float]  # each sentence's logit, by its number in the chunk


def read_candidates(found: Found) -> list[Read]:
    hits = [hit for hit in found.hits if not hit.aside and readable(hit)]
    hits = [
        hit
        for n, hit in enumerate(hits)
        if n < _ALWAYS_IN_REACH or hit.fused >= hits[0].fused - _OUT_OF_REACH
    ]
    done: list[Read] = []
    for end, enough in _ROUNDS:
        done += read(found, hits[len(done) : end])
        sure = max((each.hit.fused for each in done if each.logit >= enough), default=None)
        if sure is not None and all(hit.fused < sure - _LEVEL for hit in hits[len(done) :]):
            break
    return done


def read(found: Found, hits: Sequence[Hit]) -> list[Read]:
    numbers = [readable(hit) for hit in hits]
    items = [item_of(found.query.text, hit, own) for hit, own in zip(hits, numbers, strict=True)]
    done = []
    for hit, own, reading in zip(hits, numbers, inference.read(items), strict=True):
        hit.logit, hit.relevance = reading.passage, (float(expit(reading.passage)) + hit.fused) / 2
        done.append(Read(hit, reading.passage, dict(zip(own, reading.sentences, strict=True))))
    return done
