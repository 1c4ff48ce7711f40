"""Sentences that must give way: to the side of a conflict that prevails, or to what a follow-up asks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from assistant.answer.evidence.conflicts import set_aside_outranked
from assistant.answer.evidence.linked import hits_of
from assistant.answer.evidence.question import read_question
from assistant.answer.evidence.scope import Scope
from assistant.answer.evidence.stretches import Place
from assistant.answer.reader import coverage
from assistant.answer.reader.assessment import Assessment
from assistant.answer.reader.context import in_context, terms_in_context

_MAY_BE_THE_ANSWER = 0.1
_SAME_MEANING = 0.5  # a threshold on `coverage.likeness`


def with_leading_sides(scope: Scope, part: Assessment) -> Assessment:
    """Moves each likely but outranked sentence's chance to the one that prevails, loading it if need be."""
    leaders = set_aside_outranked(scope.viewer, part.found.hits, scope.trust_threshold, scope.as_said)
    if not (leaders and part.chances):
        return part
    best = next(iter(part.chances))
    lost = {
        (hit, number): leaders[hit.chunk.pk, number]
        for (hit, number), chance in part.chances.items()
        if (hit.chunk.pk, number) in leaders and ((hit, number) == best or chance >= _MAY_BE_THE_ANSWER)
    }
    hits = {hit.chunk.pk: hit for hit in part.found.hits}
    unfound = {side.chunk.pk for side in lost.values()} - hits.keys()
    # Whoever asks within one document is still told what prevails over it.
    hits |= {hit.chunk.pk: hit for hit in hits_of(replace(scope, document_ids=()), part.found, unfound)}
    chances: dict[Place, float] = defaultdict(float)
    for (hit, number), chance in part.chances.items():
        if (side := lost.get((hit, number))) and (leading := hits.get(side.chunk.pk)):
            leading.aside, leading.relevance = False, max(leading.relevance, hit.relevance)
            chances[leading, side.number] += chance
        # What stood around an outranked answer was only there for its sake.
        elif number not in hit.chunk.retired and not (hit is best[0] and best in lost):
            chances[hit, number] += chance
    in_order = dict(sorted(chances.items(), key=lambda item: -item[1]))
    found = replace(part.found, hits=list(dict.fromkeys([*(hit for hit, _ in in_order), *part.found.hits])))
    is_lost = best in lost and lost[best].chunk.pk not in hits
    return replace(part, found=found, chances=in_order, confidence=0 if is_lost else part.confidence)


def repeats_itself(part: Assessment, last_answer: str, new_words: Sequence[str]) -> bool:
    """Whether "And abroad?" would get the rule that was just given, which says nothing of abroad."""
    if not (part.chances and new_words):
        return False
    hit, number = next(iter(part.chances))
    if hit.sentence_texts[number] not in last_answer:
        return False
    asked = read_question(part.found.query)
    quoted = [place for place in part.likeliest if place[0] is hit]
    new = [
        alike
        for place in quoted
        for each, alike in zip(
            asked.query.keywords,
            coverage.likeness(asked, in_context(*place), terms_in_context(*place)),
            strict=True,
        )
        if each.text in new_words
    ]
    return bool(new) and max(new) < _SAME_MEANING
