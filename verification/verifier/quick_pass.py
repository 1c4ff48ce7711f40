"""Checking a claim's literals against its evidence. A claim that fails here fails whatever the models say."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from retrieval.text.literals import Date, Kind, Literal, Quantity, comparable, conflicts, extract, supports
from retrieval.text.names import looks_translated
from retrieval.text.words import words
from verification.verifier.asides import without_source_numbers
from verification.verifier.attachment import Mention, better_owners, mentions
from verification.verifier.names import unknown_words
from verification.verifier.passages import Sources
from verification.verifier.windows import Window, premise, with_context

_ENOUGH_VETOES = 3
_ARTICLES = {"um", "uma", "one"}


@dataclass(frozen=True)
class Veto:
    literal: Literal
    rival: int | None = None  # the passage that has another value in its place


@dataclass
class QuickPass:
    statement: (
        str  # with each figure spelled as the evidence spells it, which is all that a model can compare
    )
    vetoes: list[Veto] = field(default_factory=list)
    holders: list[int] = field(default_factory=list)  # passages that have the claim's figures
    doubts: int = 0  # literals that the evidence lacks, and that may be only a manner of speaking


def check_literals(
    statement: str, language: str, window: Window, sources: Sources, question: str
) -> QuickPass:
    text = without_source_numbers(statement)
    literals = extract(text, language)
    result = QuickPass(statement)
    if not literals:
        return result
    near = with_context(window.whole, sources)
    order = dict.fromkeys([*window.whole, *near, *with_context(window.candidates, sources)])
    translated = sources.passages[window.best[0]].language != language
    for name in (literal for literal in literals if literal.kind is Kind.NAME):
        _check_name(name, premise(near, sources) if translated else "", sources, question, result)

    figures = mentions(text, literals, language)
    said = _distinct(mention for number in order for mention in _mentions(number, sources)) if figures else []
    asked = extract(question, language) if figures else []
    close = [mention for mention in said if mention.passage in near]
    spellings = {}
    for figure in figures:
        if len(result.vetoes) >= _ENOUGH_VETOES:
            break
        holders = [mention for mention in said if _holds(mention, figure.literal, close)]
        if not holders:
            _note_missing(figure.literal, literals, close, asked, result)
            continue
        if not figure.literal.loose:
            result.holders.append(holders[0].passage)
        if _is_respelling(holders[0].literal, figure.literal):
            spellings[figure.literal] = holders[0].literal.text
        if not translated and not figure.literal.loose:
            beside = [other.literal for other in figures if _same_part(other, figure)]
            for owner in better_owners(figure, holders, close):
                if not any(supports(owner.literal, literal) for literal in beside):
                    result.vetoes.append(Veto(figure.literal, owner.passage))
                    break
    for literal in sorted(spellings, key=lambda literal: -literal.start):
        before, after = result.statement[: literal.start], result.statement[literal.end :]
        result.statement = before + spellings[literal] + after
    return result


def _mentions(number: int, sources: Sources) -> list[Mention]:
    passage = sources.passages[number]
    context = "" if passage.context is None else sources.passages[passage.context].reading
    return mentions(passage.reading, passage.literals, passage.language, context, number)


def _distinct(found: Iterable[Mention]) -> list[Mention]:
    """Keeps the first of the mentions that give the same value for the same subject."""
    first: dict[object, Mention] = {}
    for mention in found:
        first.setdefault((mention.literal.value, mention.about), mention)
    return list(first.values())


def _same_part(first: Mention, second: Mention) -> bool:
    return len(first.about ^ second.about) <= len(words(first.literal.text) + words(second.literal.text))


def _holds(mention: Mention, literal: Literal, close: list[Mention]) -> bool:
    if supports(mention.literal, literal):
        return True
    said, claimed = mention.literal.value, literal.value
    if not (isinstance(said, Date) and isinstance(claimed, Date) and claimed.year and not said.year):
        return False
    # A date with no year takes the only year given nearby, as in "In 2024 ... on 5 May".
    years = {other.literal.value.year for other in close if isinstance(other.literal.value, Date)} - {None}
    return years == {claimed.year} and claimed.parts == said.parts | {"year": claimed.year}


def _is_respelling(said: Literal, claimed: Literal) -> bool:
    if isinstance(said.value, Date) and isinstance(claimed.value, Date) and "/" in said.text:
        return bool(claimed.value.month) or supports(claimed, said)  # a model can't read 12/03 as March
    if (
        said.text.lower() == claimed.text.lower()
        or not comparable(said, claimed)
        or not supports(claimed, said)
    ):
        return False
    if isinstance(said.value, Quantity) and isinstance(claimed.value, Quantity):
        is_adjective = not any(char.isdigit() or char == " " for char in said.text + claimed.text)
        frequency = any(
            one.loose and one.kind is Kind.DURATION and " " not in one.text for one in (said, claimed)
        )
        return not (is_adjective or frequency or {said.text.lower(), claimed.text.lower()} & _ARTICLES)
    return not (said.text.isalpha() and claimed.text.isalpha())


def _note_missing(
    literal: Literal, claimed: list[Literal], close: list[Mention], asked: list[Literal], result: QuickPass
) -> None:
    rivals = (
        mention
        for mention in close
        if conflicts(mention.literal, literal)
        and mention.literal.text.lower() not in _ARTICLES
        and not any(supports(mention.literal, other) for other in claimed)
    )
    is_label = (
        isinstance(literal.value, Quantity) and literal.kind is Kind.NUMBER and not literal.value.counted
    )
    if literal.loose or (is_label and any(supports(other, literal) for other in asked)):
        if rival := next((mention for mention in rivals if _replaces(literal, mention.literal)), None):
            result.vetoes.append(Veto(literal, rival.passage))
        else:
            result.doubts += literal.text.lower() not in _ARTICLES
    else:
        result.vetoes.append(Veto(literal, next((mention.passage for mention in rivals), None)))


def _replaces(loose: Literal, said: Literal) -> bool:
    """Whether a loose word stands exactly where the evidence has another figure."""
    if not (isinstance(loose.value, Quantity) and isinstance(said.value, Quantity)):
        return False
    if loose.kind is Kind.DURATION:
        return said.loose and " " not in said.text + loose.text  # "weekly" for "monthly"
    same_thing = bool(loose.value.counted) and loose.value.counted == said.value.counted
    return same_thing and loose.text.lower() not in _ARTICLES


def _check_name(name: Literal, translation: str, sources: Sources, question: str, result: QuickPass) -> None:
    unknown = [word for word in unknown_words(name, sources) if not looks_translated(word, translation)]
    if not unknown or name.loose:
        return
    # Places, peoples and acronyms change with the language, and the models know them.
    if translation or set(unknown) <= set(words(question)):
        result.doubts += 1
    else:
        result.vetoes.append(Veto(name))
