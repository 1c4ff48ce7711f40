"""Working out which sentences of a chunk a correction replaces, even from just "It is 45 days now"."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

import inference
from retrieval.models import Chunk
from retrieval.text.literals import Kind, Literal, Quantity, comparable, conflicts, extract, same_value
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import stems, words

# What each sign adds to the cosine of two sentences.
_SHARED_WORDS, _RIVAL_VALUE, _WAS_QUOTED = 0.3, 0.15, 0.15
_TOO_CLOSE_TO_TELL = 0.02
# With no sign but the cosine, a sentence under this is unrelated.
_RELATED = 0.78
_LONGEST_SUBJECT = 400
_ALSO = re.compile(r"\b(?:also|too|as well|in addition|additionally|tambem|alem d\w+|inclusive|igualmente)\b")


@dataclass(frozen=True)
class _Statement:
    text: str
    start: int  # offset in the typed text
    words: tuple[str, ...]
    stems: frozenset[str]
    literals: list[Literal]


@dataclass(frozen=True)
class Edit:
    """A text in the place of some of a chunk's sentences. An addition repeats the one that it follows."""

    sentences: list[int]
    text: str
    lowers_original: bool


def aim(chunk: Chunk, text: str, quote: str = "") -> Edit:
    """Returns the edit that a typed correction makes. Raises ValidationError if it is unclear or no change.

    `quote` is the part of the chunk that the person had been shown.
    """
    headings = chunk.wording((n for n, each in enumerate(chunk.sentences) if each.kind == "heading"))
    text = "\n".join(line for line in text.splitlines() if line not in headings) or text  # they were copied
    old, new = _statements_of(chunk), _typed(chunk, text)
    current = [number for number in old if number not in chunk.retired]
    quoted = [number for number, statement in old.items() if statement.text in quote]
    said = {statement.words for statement in new}
    repeated = {number for number in current if old[number].words in said}
    if not (old and new):
        return _edit(chunk, list(range(len(chunk.sentences))), text)
    # The person edited a copy of the quotation or of the chunk, so what they left out goes too.
    copied = [number for number in current if number in quoted] if repeated <= set(quoted) else current
    if repeated and (not _changed(new, old) or 2 * len(repeated) >= len(copied) - 1):
        return _difference(chunk, copied, old, new, text)
    return _fragment(chunk, old, new, quoted, repeated, text)


def _difference(
    chunk: Chunk, copied: list[int], old: dict[int, _Statement], new: list[_Statement], text: str
) -> Edit:
    """Returns an edit from the first sentence that differs to the last.

    A pure insertion or deletion includes one neighbouring sentence.
    """
    before, after = [old[number].text.split() for number in copied], [each.text.split() for each in new]
    if before == after:
        raise ValidationError({"text": _("The text is unchanged. Write what the passage should say.")})
    start = _shared_start(before, after)
    end = _shared_start(before[start:][::-1], after[start:][::-1])
    if start + end == min(len(before), len(after)):
        start, end = (start - 1, end) if start else (start, end - 1)
    kept = new[start : len(new) - end]
    return _edit(
        chunk, copied[start : len(copied) - end], text[kept[0].start : kept[-1].start + len(kept[-1].text)]
    )


def _shared_start(one: list[list[str]], other: list[list[str]]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _fragment(
    chunk: Chunk,
    old: dict[int, _Statement],
    new: list[_Statement],
    quoted: list[int],
    repeated: set[int],
    text: str,
) -> Edit:
    changed, replaced = _changed(new, old) or new, set(repeated)
    likeness = _likeness(changed, old, quoted)
    for statement, scores in zip(changed, likeness, strict=True):
        best = max(scores.values())
        near = {number for number, score in scores.items() if score > best - _TOO_CLOSE_TO_TELL}
        has_rival = any(_rivals(statement, old[number]) for number in near)
        if (best >= _RELATED and not _only_adds(statement, [old[n] for n in near])) or (
            has_rival and near <= set(quoted)
        ):
            replaced |= near
    if not replaced and _has_figure(changed[0]) and not _only_adds(changed[0], []):
        replaced = _with_figure(chunk, old, quoted)
    if not replaced:
        return _addition(chunk, old, likeness[0], text)
    numbers = sorted(replaced)
    if are_rows(chunk, numbers) and len(new) == 1 and not _has_labels(new[0], old[numbers[0]]):
        return _edit(chunk, numbers, _row_with_value(old, numbers, quoted, new[0]))
    return _edit(chunk, numbers, text)


def _only_adds(new: _Statement, near: list[_Statement]) -> bool:
    is_rewording = any(2 * len(new.stems & old.stems) > len(old.stems) for old in near)
    return bool(_ALSO.search(" ".join(new.words))) and not is_rewording


def _has_figure(statement: _Statement) -> bool:
    return any(map(str.isdigit, statement.text))


def _with_figure(chunk: Chunk, old: dict[int, _Statement], quoted: list[int]) -> set[int]:
    """Returns the sentence whose figure a new one replaces, if any. Raises ValidationError if several fit."""
    having = {number for number, each in old.items() if _has_figure(each) and number not in chunk.retired}
    having = having.intersection(quoted) or having
    if len(having) > 1:
        raise ValidationError({"text": _("It is not clear what this replaces. Edit the passage's own text.")})
    return having


def _addition(chunk: Chunk, old: dict[int, _Statement], scores: dict[int, float], text: str) -> Edit:
    if not (current := [number for number in old if number not in chunk.retired]):
        raise ValidationError({"text": _("It is not clear what this replaces. Edit the passage's own text.")})
    number = max(current, key=scores.__getitem__)
    return _edit(chunk, [number], old[number].text + ("\n" if are_rows(chunk, [number]) else " ") + text)


def _has_labels(new: _Statement, row: _Statement) -> bool:
    return (
        new.text.count(": ") >= row.text.count(": ") > 0
        or 2 * len(set(new.words) & set(row.words)) > len(set(row.words)) + 2
    )


def _row_with_value(
    old: dict[int, _Statement], numbers: list[int], quoted: list[int], new: _Statement
) -> str:
    """Returns the row with the new value in the one cell that it contradicts, or raises ValidationError."""
    row = old[numbers[0]]
    others = [each for number, each in old.items() if number != numbers[0]]
    is_named = any(all(word not in each.words for each in others) for word in set(new.words) & set(row.words))
    rivals = _rivals(new, row)
    if len(numbers) > 1 or len(rivals) != 1 or not (is_named or quoted == numbers or not others):
        raise ValidationError(
            {"text": _("It is not clear which cell this changes. Edit the row's own text.")}
        )
    ours, theirs = rivals[0]
    return row.text[: theirs.start] + ours.text + row.text[theirs.end :]


def _edit(chunk: Chunk, numbers: list[int], text: str) -> Edit:
    only_adds = all(each in text for each in chunk.wording(numbers))
    return Edit(numbers, text, lowers_original=not (only_adds or are_rows(chunk, numbers)))


def are_rows(chunk: Chunk, numbers: Iterable[int]) -> bool:
    return all(chunk.sentences[number].kind == "row" for number in numbers)


def subject_of(chunk: Chunk, text: str, replaced: Sequence[int]) -> str:
    """What the replaced sentences were about, without their values, so that the same questions find it."""
    old = {number: statement for number, statement in _statements_of(chunk).items() if number in replaced}
    changed = _changed(_typed(chunk, text), old)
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


def _typed(chunk: Chunk, text: str) -> list[_Statement]:
    """Splits the typed text into statements as the chunk is split, so that rows stay whole."""
    own = chunk.wording(range(len(chunk.sentences)))
    has_rows = any(each.kind == "row" for each in chunk.sentences)
    statements = []
    for line in re.finditer(r".+", text):
        is_whole = line[0] in own or (has_rows and ": " in line[0])
        for start, end in [(0, len(line[0]))] if is_whole else sentence_spans(line[0], chunk.language):
            statements.append(_statement(line[0][start:end], chunk.language, line.start() + start))
    return statements


def _statement(text: str, language: str, start: int = 0) -> _Statement:
    literals = [literal for literal in extract(text, language) if not literal.loose]
    stemmed = frozenset(stem for stem in stems(text, language) if stem.isalpha())
    return _Statement(text, start, tuple(words(text)), stemmed, literals)


def _rivals(new: _Statement, old: _Statement) -> list[tuple[Literal, Literal]]:
    return [(ours, theirs) for ours in new.literals for theirs in old.literals if conflicts(ours, theirs)]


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
    return _SHARED_WORDS * shared + _RIVAL_VALUE * bool(_rivals(new, old))


def _without_values(old: _Statement, new: _Statement) -> str:
    """Returns the old sentence with "…" for each quantity, date, code or name that is being replaced.

    A date, code or name with no counterpart in the correction stays, since it identifies the subject.
    """
    text = old.text
    for literal in reversed(old.literals):
        rivals = [other for other in new.literals if comparable(literal, other)]
        is_year = literal.kind == Kind.DATE and literal.text.isdecimal()
        is_value = bool(rivals) or (isinstance(literal.value, Quantity) and not is_year)
        if is_value and not any(same_value(literal, other) for other in rivals):
            text = f"{text[: literal.start]}…{text[literal.end :]}"
    return text.replace("….", "…")
