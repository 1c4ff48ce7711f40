"""Which sentences of a chunk a correction is about. People write "It is 45 days now", and little more."""

from collections.abc import Sequence
from dataclasses import dataclass

import inference
from retrieval.models import Chunk
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import stems, words
from verification.literals import Kind, Literal, Quantity, comparable, conflicts, extract, same_value

# What each sign adds to the cosine of two sentences.
_SHARED_WORDS, _RIVAL_VALUE, _WAS_QUOTED = 0.3, 0.15, 0.15
_TOO_CLOSE_TO_TELL = 0.02
# With no sign but the cosine, a sentence under this is unrelated.
_RELATED = 0.78
_LONGEST_SUBJECT = 400


@dataclass(frozen=True)
class _Statement:
    text: str
    words: tuple[str, ...]
    stems: frozenset[str]
    literals: list[Literal]


def replaced_sentences(chunk: Chunk, text: str, quote: str = "") -> list[int]:
    """`quote` is what the person had been shown of the chunk. Where nothing tells, all of it is replaced."""
    old, new = _statements_of(chunk), _statements_in(text, chunk.language)
    everything = list(range(len(chunk.sentences)))
    quoted = [number for number, statement in old.items() if statement.text in quote]
    said = {statement.words for statement in new}
    repeated = {number for number, statement in old.items() if statement.words in said}
    changed = _changed(new, old)
    # The person edited a copy of the quotation or of the chunk, so what they left out goes too.
    copied = quoted if repeated <= set(quoted) else everything
    edited_copy = repeated and (not changed or 2 * len(repeated) >= len(old.keys() & copied))
    replaced = repeated | set(copied if edited_copy else [])
    for scores in _likeness(changed, old, quoted):
        best = max(scores.values(), default=0)
        if best >= _RELATED:
            replaced |= {number for number, score in scores.items() if score > best - _TOO_CLOSE_TO_TELL}
        elif not edited_copy:
            return everything
    return sorted(replaced) or everything


def subject_of(chunk: Chunk, text: str, replaced: Sequence[int]) -> str:
    """What the replaced sentences were about, without their values, so that the same questions find it."""
    old = {number: statement for number, statement in _statements_of(chunk).items() if number in replaced}
    changed = _changed(_statements_in(text, chunk.language), old)
    subjects = [chunk.subject]
    for statement, scores in zip(changed, _likeness(changed, old, []), strict=True):
        if scores:
            subjects.append(_without_values(old[max(scores, key=scores.__getitem__)], statement))
    return " ".join(dict.fromkeys(subjects)).strip()[:_LONGEST_SUBJECT]


def _statements_of(chunk: Chunk) -> dict[int, _Statement]:
    return {
        number: _statement(chunk.text[sentence.start : sentence.end], chunk.language)
        for number, sentence in enumerate(chunk.sentences)
        if sentence.kind != "heading"
    }


def _statements_in(text: str, language: str) -> list[_Statement]:
    return [
        _statement(line[start:end], language)
        for line in text.splitlines()
        for start, end in sentence_spans(line, language)
    ]


def _statement(text: str, language: str) -> _Statement:
    literals = [literal for literal in extract(text, language) if not literal.loose]
    stemmed = frozenset(stem for stem in stems(text, language) if stem.isalpha())
    return _Statement(text, tuple(words(text)), stemmed, literals)


def _changed(new: list[_Statement], old: dict[int, _Statement]) -> list[_Statement]:
    known = {statement.words for statement in old.values()}
    return [statement for statement in new if statement.words not in known]


def _likeness(new: list[_Statement], old: dict[int, _Statement], quoted: list[int]) -> list[dict[int, float]]:
    if not (new and old):
        return [{} for _ in new]
    vectors = inference.embed([statement.text for statement in [*new, *old.values()]])
    cosines = vectors[: len(new)] @ vectors[len(new) :].T
    return [
        {
            number: float(cosine) + _signs(statement, old[number]) + _WAS_QUOTED * (number in quoted)
            for number, cosine in zip(old, row, strict=True)
        }
        for statement, row in zip(new, cosines, strict=True)
    ]


def _signs(new: _Statement, old: _Statement) -> float:
    shared = len(new.stems & old.stems) / (len(new.stems) or 1)
    rival = any(conflicts(ours, theirs) for ours in new.literals for theirs in old.literals)
    return _SHARED_WORDS * shared + _RIVAL_VALUE * rival


def _without_values(old: _Statement, new: _Statement) -> str:
    """A date, code or name stays unless the correction has another in its place: it tells the subject."""
    text = old.text
    for literal in reversed(old.literals):
        rivals = [other for other in new.literals if comparable(literal, other)]
        is_year = literal.kind == Kind.DATE and literal.text.isdecimal()
        is_value = bool(rivals) or (isinstance(literal.value, Quantity) and not is_year)
        if is_value and not any(same_value(literal, other) for other in rivals):
            text = f"{text[: literal.start]}…{text[literal.end :]}"
    return text.replace("….", "…")
