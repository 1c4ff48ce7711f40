"""Gathering what the documents give for a question: passages, quoted blocks and a confidence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from uuid import UUID

from django.conf import settings

from assistant.answer.evidence.linked import corroborating
from assistant.answer.evidence.occasions import select_occasion
from assistant.answer.evidence.scope import PASSAGES, Scope, within_named_files
from assistant.answer.evidence.web import find_on_web, searches_web
from assistant.answer.reader import nearest
from assistant.answer.reader.assessment import ANSWERED_FROM, Assessment, assess
from assistant.answer.reader.attempts import Outcome, further_attempts
from assistant.answer.reader.blocks import as_blocks
from assistant.answer.reader.editions import assess_current
from assistant.answer.reader.excerpts import choose_excerpts
from assistant.answer.reader.outlines import outline
from assistant.answer.reader.precedence import repeats_itself, with_leading_sides
from assistant.answer.reader.records import answers as records
from assistant.answer.reader.trust_threshold import is_second_best, trust_filter
from assistant.answer.types.blocks import Block, Source
from assistant.answer.types.reply import Gathered
from retrieval.search.compression import compressed
from retrieval.text.courtesies import without_courtesies
from retrieval.text.language import detect_language
from trust.ontology.vocabulary import vocabulary_of

_SURE_OF_OUTLINE = 0.75  # the least confidence of an outline, whatever the reader makes of one passage
_SENTENCES_FOLLOWED = 2


@dataclass(frozen=True)
class FollowUp:
    """A fragment that asks the last question again, of something else."""

    last_answer: str
    new_words: Sequence[str]


def gather(scope: Scope, question: str, follow_up: FollowUp | None = None) -> Gathered:
    scope, text = within_named_files(scope, question)
    text = without_courtesies(text)
    if not (occasion := select_occasion(scope, text)):
        return _gather(scope, question, text, follow_up)
    if occasion.document_ids:
        then = replace(scope, document_ids=occasion.document_ids, as_said=True)
        language = detect_language(text)
        if told := records.in_brief(then, occasion, language):
            return _as_told(question, language, told)
        gathered = _gather(then, question, occasion.question, follow_up, occasion.document_ids)
        if gathered.quoted or occasion.is_explicit:
            return replace(gathered, language=language)
    # Another meeting or message may name the date, as a deadline, and must not answer for it.
    elsewhere = _gather(replace(scope, without=occasion.ruled_out), question, text, follow_up)
    if occasion.document_ids:
        return elsewhere if elsewhere.quoted else gathered
    return elsewhere if elsewhere.quoted else Gathered(question, elsewhere.language, [], 0, lacks_record=True)


def _gather(
    scope: Scope, question: str, text: str, follow_up: FollowUp | None, selected: Collection[UUID] = ()
) -> Gathered:
    first = look_up(scope, text)
    language = first.found.query.language
    unfiltered = (
        look_up(replace(scope, trust_threshold=0), first.found.query.text) if scope.trust_threshold else None
    )
    filtered = trust_filter(unfiltered, scope.trust_threshold) if unfiltered else None
    if unfiltered and is_second_best(first, unfiltered, scope.trust_threshold):
        return Gathered(question, language, [], 0, filtered=filtered)
    if told := records.by_topic(scope, first, selected):
        beside = nearest.beside_answer([first], told.blocks)
        return replace(_as_told(question, language, told), nearest=beside, filtered=filtered)
    if blocks := outline(scope, first):
        sources = list(dict.fromkeys(each.source for block in blocks for each in block.quotations))
        first = with_leading_sides(scope, first)
        confidence = max(first.confidence, _SURE_OF_OUTLINE)
        beside = nearest.beside_answer([first], blocks)
        return Gathered(question, language, sources[:PASSAGES], confidence, blocks, [], beside, filtered)
    outcome = _best_outcome(scope, first)
    if follow_up and repeats_itself(outcome.parts[0], follow_up.last_answer, follow_up.new_words):
        outcome = Outcome([replace(outcome.parts[0], confidence=0)])
    blocks = _blocks(scope, outcome) if outcome.confidence >= ANSWERED_FROM else []
    parts = outcome.parts
    # What the whole question found may help with a part that nothing answers.
    searched = [*parts, with_leading_sides(scope, first)] if outcome.missing else parts
    offered = nearest.beside_answer(searched, blocks) if blocks else nearest.in_place_of_answer(searched)
    passages = [] if any(part.about_another for part in parts) else _passages(parts)
    return Gathered(
        question, language, passages, outcome.confidence, blocks, outcome.missing, offered, filtered
    )


def _as_told(question: str, language: str, told: records.Told) -> Gathered:
    sources = list(dict.fromkeys(each.source for block in told.blocks for each in block.quotations))
    return Gathered(question, language, sources[:PASSAGES], told.confidence, told.blocks)


def look_up(scope: Scope, question: str) -> Assessment:
    return assess_current(scope.candidates(question))


def by_corroboration(scope: Scope, first: Assessment) -> list[Assessment]:
    """Assesses again with corroborating passages added. Returns [] if the links lead to nothing new."""
    added = corroborating(scope, first.found, list(first.chances)[:_SENTENCES_FOLLOWED])
    # The search missed them, so by their scores they would never be read.
    hits = sorted(first.found.hits, key=lambda hit: -hit.fused)
    hits[2:2] = added
    return [assess(replace(first.found, hits=hits))] if added else []


def _best_outcome(scope: Scope, first: Assessment) -> Outcome:
    outcome = Outcome([first])
    if settings.LASTRO_THIRD_TIER:
        by_alias = vocabulary_of(scope.viewer.site_id).rewordings
        outcome = further_attempts(first, partial(look_up, scope), by_alias, partial(by_corroboration, scope))
    outcome = replace(outcome, parts=[with_leading_sides(scope, part) for part in outcome.parts])
    if outcome.confidence < ANSWERED_FROM and searches_web(scope):
        outside = assess(find_on_web(scope, first.found.query))
        return Outcome([outside]) if outside.confidence >= ANSWERED_FROM else outcome
    return outcome


def _blocks(scope: Scope, outcome: Outcome) -> list[Block]:
    blocks: list[Block] = []
    for part in outcome.parts:
        for block in as_blocks(part.found.query, choose_excerpts(scope, part)):
            # Two parts of a question may be answered by one paragraph.
            said = {(each.source.hit.chunk.pk, each.text) for b in blocks for each in b.quotations}
            lines = [
                line
                for line in block.lines
                if any((each.source.hit.chunk.pk, each.text) not in said for each in line.quotations)
            ]
            blocks += [replace(block, lines=tuple(lines))] if lines else []
    return blocks


def _passages(parts: Sequence[Assessment]) -> list[Source]:
    """Returns the passages for a language model, with each part's best before any part's second."""
    rankings = [map(Source, part.found.hits, compressed(part.found)) for part in parts]
    passages: dict[tuple[str, int], Source] = {}
    for source in (each for rank in zip_longest(*rankings) for each in rank if each):
        if source.text and not source.hit.aside:
            passages.setdefault((str(source.hit.chunk.document.pk), source.hit.chunk.position), source)
    return list(passages.values())[:PASSAGES]
