"""What the models are taught for a question: a passage that answers, and those mistaken for one."""

import random
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from assistant.answer.evidence.linked import hits_of
from assistant.answer.evidence.scope import Scope
from assistant.answer.reader.passages import item_of, readable
from evaluation.grades import as_words
from evaluation.sets import Row
from inference.protocol import Lesson, SearchLessons
from retrieval.models import Chunk, Embedding
from retrieval.search.hits import Hit
from retrieval.search.keyword import bm25
from retrieval.search.query import parse_query
from retrieval.search.ranking import keyword_score
from retrieval.search.semantic import PACKED, unpacked
from retrieval.spaces import active_space
from retrieval.text.courtesies import without_courtesies
from tenancy.viewer import Viewer

_MISTAKEN = 2
# Training time grows with tokens, so most passages are cut to the sentences around what matters.
_SHARE_CUT, _CUT_LENGTHS = 0.75, (300, 650)
_as_words = lru_cache(20_000)(as_words)  # every question is checked against the same sentences


def labelled(row: Row, hit: Hit, *fields: str) -> set[int]:
    """The sentences of a passage that these fields of a question name."""
    wanted = [_as_words(text) for field in fields for text in row.get(field) or []]
    sentences = list(map(_as_words, hit.sentence_texts))
    if row.get("whole_sentences"):
        return {number for number, sentence in enumerate(sentences) if sentence in wanted}
    if row["relevant"] and hit.chunk.document.external_id not in row["relevant"]:
        return set()
    return {number for number, sentence in enumerate(sentences) if any(each in sentence for each in wanted)}


def answering(row: Row, hit: Hit) -> set[int]:
    return labelled(row, hit, "needs", "answers", "also") if row["kind"] == "answerable" else set()


def lessons_for(scope: Scope, row: Row, chance: random.Random) -> list[Lesson]:
    found = scope.candidates(without_courtesies(row["question"]))
    hits = found.hits
    if row["needs"] and not any(answering(row, hit) for hit in hits):
        missed = Chunk.objects.for_viewer(scope.viewer).filter(text__contains=max(row["needs"], key=len))
        hits = [*hits, *hits_of(scope, found, list(missed.values_list("pk", flat=True)[:1]))]
    hits = [hit for hit in hits if readable(hit)]
    right = sorted((hit for hit in hits if answering(row, hit)), key=lambda h: -len(answering(row, h)))[:1]
    if row["kind"] == "answerable" and not right:
        return []
    wrong = [hit for hit in hits if not answering(row, hit)]
    # Prefer wrong passages that search ranks high, with some chance. Those labelled tempting come first.
    order = {hit: (place + 1) * chance.uniform(0.2, 1) for place, hit in enumerate(wrong)}
    wrong.sort(key=lambda hit: (not labelled(row, hit, "tempting"), order[hit]))
    chosen = [*right, *wrong[: 1 if row["kind"] == "false_premise" else _MISTAKEN]]
    return [_lesson(found.query.text, row, hit, chance) for hit in chosen]


def _lesson(question: str, row: Row, hit: Hit, chance: random.Random) -> Lesson:
    numbers, needed = readable(hit), answering(row, hit)
    if chance.random() < _SHARE_CUT:
        marked = (needed or labelled(row, hit, "tempting")).intersection(numbers)
        centre = max(marked or numbers, key=lambda number: hit.sentence_cosines[number])
        numbers = _around(hit, numbers, numbers.index(centre), chance)
    return Lesson(item_of(question, hit, numbers), [number in needed for number in numbers])


def _around(hit: Hit, numbers: list[int], centre: int, chance: random.Random) -> list[int]:
    start, end, room = centre, centre + 1, chance.uniform(*_CUT_LENGTHS)
    while sum(len(hit.sentence_texts[n]) for n in numbers[start:end]) < room and end - start < len(numbers):
        if start and (end == len(numbers) or chance.random() < 0.5):
            start -= 1
        else:
            end += 1
    return numbers[start:end]


def search_lessons(viewer: Viewer, rows: Sequence[Row]) -> SearchLessons:
    chunks = Chunk.objects.for_viewer(viewer)
    stored = Embedding.objects.of_tenant(viewer.site_id).filter(space=active_space(), chunk__in=chunks)
    stored = stored.annotate(packed=PACKED).defer("vector")
    whole = stored.filter(sentence=Embedding.WHOLE).select_related("chunk__document").order_by("chunk_id")
    sentences = stored.exclude(sentence=Embedding.WHOLE)
    hits = [Hit(each.chunk, 0, [], 0) for each in whole]
    place = {hit.chunk.pk: number for number, hit in enumerate(hits)}
    queries, scores, answers = [], [], []
    for row in rows:
        if any(answer := [bool(answering(row, hit)) for hit in hits]):
            query = parse_query(without_courtesies(row["question"]))
            matches = bm25(viewer, query.keywords, len(hits))
            queries.append(query)
            scores.append([keyword_score(query, matches.scores.get(pk, 0), matches) for pk in place])
            answers.append(answer)
    return SearchLessons(
        passages=np.array([unpacked(each.packed) for each in whole], dtype=np.float32),
        sentences=np.array([unpacked(each.packed) for each in sentences], dtype=np.float32),
        passage_of_sentence=np.array([place[each.chunk_id] for each in sentences]),
        questions=[query.text for query in queries],
        vectors=np.array([query.vector for query in queries]),
        keyword_scores=np.array(scores, dtype=np.float32),
        answers=np.array(answers),
    )
