"""Chosen sentences with the context that lets them stand alone, and their text with `[n]` marks."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.answering.reply import Draft, Source
from assistant.quoting.candidates import Candidate, antecedent
from retrieval.search.hits import Hit
from retrieval.search.query import Query
from retrieval.text.terms import index_terms

_MOST_SENTENCES = 3
_LENGTH = 800
_LIST_LENGTH = 900
# A further sentence has to be this likely to be the answer: more so if it is from another document.
_LIKELY_BESIDE, _LIKELY_ELSEWHERE = 0.025, 0.15
_TRUSTED_ALIKE = 0.03


@dataclass(frozen=True)
class Excerpt:
    hit: Hit
    numbers: tuple[int, ...]  # of its sentences, in the chunk's order
    heading: str = ""


def choose_excerpts(query: Query, ranked: Sequence[tuple[Candidate, float]]) -> list[Excerpt]:
    """The best sentence, and those that might be the answer instead, for as long as there is room."""
    lead = ranked[0][0]
    chosen = {lead.hit: with_context(lead.hit, lead.number) | _subject_before(query, lead)}
    for option, chance in ranked[1:_MOST_SENTENCES]:
        beside = option.hit.chunk.document_id == lead.hit.chunk.document_id
        # A correction's original matches the question by the very sentence that was corrected.
        apart = not beside or bool(lead.hit.chunk.subject)
        if apart and option.hit.chunk.trust_score < lead.hit.chunk.trust_score - _TRUSTED_ALIKE:
            continue
        quoted = {hit.sentence_texts[n] for hit, numbers in chosen.items() for n in numbers}
        added = {
            n for n in with_context(option.hit, option.number) if option.hit.sentence_texts[n] not in quoted
        }
        length = sum(map(len, quoted)) + sum(len(option.hit.sentence_texts[n]) for n in added)
        if added and length <= _LENGTH and chance >= (_LIKELY_BESIDE if beside else _LIKELY_ELSEWHERE):
            chosen[option.hit] = chosen.get(option.hit, set()) | added
    return [excerpt_of(query, hit, numbers) for hit, numbers in chosen.items()]


def excerpt_of(query: Query, hit: Hit, numbers: set[int]) -> Excerpt:
    return Excerpt(hit, tuple(sorted(numbers)), _needed_heading(query, hit, numbers))


def with_context(hit: Hit, number: int) -> set[int]:
    numbers = {number}
    if (earlier := antecedent(hit, number)) is not None:
        numbers.add(earlier)
    opens_list = hit.sentence_texts[number].endswith(":")
    if opens_list and number + 1 < len(hit.sentence_texts):
        numbers.add(number + 1)
    return (numbers | _list_around(hit, number + 1 if opens_list else number)) - hit.chunk.retired


def _subject_before(query: Query, lead: Candidate) -> set[int]:
    """The sentence just before, when it has words of the question that the answer takes for granted."""
    hit, before = lead.hit, lead.number - 1
    if before < 0 or hit.chunk.sentences[before].kind != "paragraph" or before in hit.chunk.retired:
        return set()
    added = hit.sentence_terms[before] - hit.sentence_terms[lead.number] - hit.context_terms
    fits = len(hit.sentence_texts[before]) + len(lead.text) <= _LENGTH
    return {before} if fits and sum(bool(k.terms & added) for k in query.keywords) >= 2 else set()


def _list_around(hit: Hit, number: int) -> set[int]:
    """All of the list that this sentence is an item of, since part of a list misleads. Not a long one."""
    kinds = [sentence.kind for sentence in hit.chunk.sentences]
    if kinds[number : number + 1] != ["item"]:
        return set()
    start = next((n + 1 for n in reversed(range(number)) if kinds[n] != "item"), 0)
    end = next((n for n in range(number, len(kinds)) if kinds[n] != "item"), len(kinds))
    return set(range(start, end)) if sum(map(len, hit.sentence_texts[start:end])) <= _LIST_LENGTH else set()


def _needed_heading(query: Query, hit: Hit, numbers: set[int]) -> str:
    """The nearest heading that has a word of the question that the sentences lack."""
    quoted = set().union(*(hit.sentence_terms[n] for n in numbers))
    lacking = [keyword for keyword in query.keywords if not keyword.terms & quoted]
    for heading in reversed(hit.chunk.headings):
        terms = index_terms(heading, hit.chunk.language).keys()
        if heading != hit.chunk.document.title and any(keyword.terms & terms for keyword in lacking):
            return heading
    return ""


def as_draft(excerpts: Sequence[Excerpt], confidence: float) -> Draft:
    sources: dict[int | None, Source] = {}
    paragraphs = []
    for excerpt in excerpts:
        chunk = excerpt.hit.chunk
        key = chunk.pk or id(chunk)  # a web result is not stored
        above = [heading for heading in chunk.headings if heading not in excerpt.hit.sentence_texts]
        sources.setdefault(key, Source(excerpt.hit, "\n".join([*above, chunk.current_text])))
        paragraphs.append(_marked(excerpt, list(sources).index(key) + 1))
    return Draft("\n\n".join(dict.fromkeys(paragraphs)), list(sources.values()), confidence)


def _marked(excerpt: Excerpt, mark: int) -> str:
    chunk = excerpt.hit.chunk
    text = f"{excerpt.heading}\n" if excerpt.heading else ""
    for previous, number in zip([None, *excerpt.numbers], excerpt.numbers, strict=False):
        if previous is not None:
            between = chunk.text[chunk.sentences[previous].end : chunk.sentences[number].start]
            text += "\n" if "\n" in between else " "
        text += f"{excerpt.hit.sentence_texts[number]} [{mark}]"
    return text
