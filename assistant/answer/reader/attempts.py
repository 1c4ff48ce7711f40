"""Further attempts at a question. The most confident result is kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from assistant.answer.evidence import compound_questions
from assistant.answer.evidence.rewrites import rewrites
from assistant.answer.reader.assessment import ANSWERED_FROM, Assessment
from assistant.answer.reader.context import terms_in_context
from retrieval.text.literals import Kind, extract
from retrieval.text.terms import keywords
from retrieval.text.words import content_words, words

IN_DOUBT_UNDER = 0.7
_BRIDGES_TRIED = 2

LookUp = Callable[[str], Assessment]


@dataclass(frozen=True)
class Outcome:
    parts: list[Assessment]  # one, or one for each part of the question that is answered
    missing: list[str] = field(default_factory=list)

    @property
    def confidence(self) -> float:
        return min(part.confidence for part in self.parts)


def further_attempts(
    first: Assessment,
    look_up: LookUp,
    by_alias: Callable[[str], list[str]],
    by_link: Callable[[Assessment], list[Assessment]],
) -> Outcome:
    """Splits a compound question even if `first` is confident, or else retries a doubtful one other ways."""
    if in_parts := _by_side(first, look_up) or _by_question(first, look_up) or _by_hop(first, look_up):
        return in_parts
    outcomes = [Outcome([first])]
    if first.confidence < IN_DOUBT_UNDER:
        outcomes += [
            Outcome([look_up(text)]) for text in rewrites(first.found, by_alias(first.found.query.text))
        ]
        outcomes += [Outcome([linked]) for linked in by_link(first)]
    return max(outcomes, key=lambda outcome: outcome.confidence)


def _by_side(first: Assessment, look_up: LookUp) -> Outcome | None:
    query = first.found.query
    sides = compound_questions.sides(query.text, query.language)
    covered = all(_mentions(first, side.name) for side in sides)
    comparison = compound_questions.is_comparison(query.text)
    if not sides or (covered and (first.confidence >= ANSWERED_FROM or not comparison)):
        return None
    outcome = _answered([(side.name, look_up(side.question)) for side in sides])
    # "Smith and Sons" is one thing, so without a comparison both sides must have an answer.
    return outcome if outcome and (comparison or not outcome.missing) else None


def _by_question(first: Assessment, look_up: LookUp) -> Outcome | None:
    query = first.found.query
    questions = compound_questions.separate_questions(query.text, query.language)
    if not questions:
        return None
    opening, *others = questions
    asked = [opening, *(_with_subject(other, opening, query.language) for other in others)]
    return _answered([(shown, look_up(text)) for shown, text in zip(questions, asked, strict=True)])


def _with_subject(question: str, opening: str, language: str) -> str:
    """Adds the first question's subject to a later one that lacks it, such as "and when does it end?"."""
    if again := _asked_again(question, opening, language):
        return again
    names = _names(opening, language)
    if _names(question, language) or (not names and len(content_words(question, language)) > 2):
        return question
    subject = names or content_words(opening, language)[-2:]
    return f"{question.rstrip('?')} ({' '.join(subject)})?"


def _asked_again(question: str, opening: str, language: str) -> str:
    """Rewrites "and that of 2025?" as the first question with that value swapped in, or returns ""."""
    for new in extract(question, language):
        old = [each for each in extract(opening, language) if each.kind == new.kind]
        if old and set(content_words(question, language)) <= {*words(new.text), *words(opening), "one"}:
            return opening[: old[-1].start] + new.text + opening[old[-1].end :]
    return ""


def _by_hop(first: Assessment, look_up: LookUp) -> Outcome | None:
    query = first.found.query
    hop = compound_questions.hop(query.text, query.language)
    if not hop or (first.confidence >= IN_DOUBT_UNDER and _mentions(first, hop.outer)):
        return None
    inner = look_up(hop.inner)
    if inner.confidence < ANSWERED_FROM:
        return None
    (hit, number), said = inner.likeliest[0], set(words(query.text))
    chunk = hit.chunk
    names = [*_names(hit.sentence_texts[number], chunk.language), *_names(chunk.context, chunk.language)]
    bridges = [name for name in dict.fromkeys(names) if not said.issuperset(words(name))][:_BRIDGES_TRIED]
    outers = [(bridge, look_up(f"{hop.outer} {bridge}?")) for bridge in bridges]
    answering = [
        outer
        for bridge, outer in outers
        if outer.confidence >= ANSWERED_FROM and _mentions(outer, f"{hop.outer} {bridge}")
    ]
    return Outcome([inner, max(answering, key=lambda outer: outer.confidence)]) if answering else None


def _answered(parts: Sequence[tuple[str, Assessment]]) -> Outcome | None:
    answered = [part for _, part in parts if part.confidence >= ANSWERED_FROM]
    missing = [name for name, part in parts if part.confidence < ANSWERED_FROM]
    return Outcome(answered, missing) if answered else None


def _mentions(assessment: Assessment, name: str) -> bool:
    terms = {term for place in assessment.likeliest for term in terms_in_context(*place)}
    return all(keyword.terms & terms for keyword in keywords(name, assessment.found.query.language))


def _names(text: str, language: str) -> list[str]:
    return [
        each.text
        for each in extract(text, language)
        if each.kind in (Kind.NAME, Kind.CODE) and not each.loose
    ]
