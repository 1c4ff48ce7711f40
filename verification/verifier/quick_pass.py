"""A claim's literals against its evidence. What fails here fails whatever the models say."""

from dataclasses import dataclass, field

from retrieval.text.words import words
from verification.literals import Date, Kind, Literal, Quantity, comparable, conflicts, extract, supports
from verification.verifier.asides import without_source_numbers
from verification.verifier.attachment import Mention, better_owner, mentions
from verification.verifier.names import looks_translated, unknown_words
from verification.verifier.passages import Sources
from verification.verifier.windows import Window, premise, with_context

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
    said = [mention for number in order for mention in _mentions(number, sources)] if figures else []
    close = [mention for mention in said if mention.passage in near]
    spellings = {}
    for figure in figures:
        holders = [mention for mention in said if _holds(mention, figure.literal, close)]
        if not holders:
            _note_missing(figure.literal, literals, close, extract(question, language), result)
            continue
        if not figure.literal.loose:
            result.holders.append(holders[0].passage)
        if _is_respelling(holders[0].literal, figure.literal):
            spellings[figure.literal] = holders[0].literal.text
        beside = [other.literal for other in figures if other is not figure and _same_part(other, figure)]
        others = [m for m in close if not any(supports(m.literal, literal) for literal in beside)]
        if not translated and not figure.literal.loose and (owner := better_owner(figure, holders, others)):
            result.vetoes.append(Veto(figure.literal, owner.passage))
    for literal in sorted(spellings, key=lambda literal: -literal.start):
        before, after = result.statement[: literal.start], result.statement[literal.end :]
        result.statement = before + spellings[literal] + after
    return result


def _mentions(number: int, sources: Sources) -> list[Mention]:
    passage = sources.passages[number]
    context = "" if passage.context is None else sources.passages[passage.context].reading
    return mentions(passage.reading, passage.literals, passage.language, context, number)


def _same_part(first: Mention, second: Mention) -> bool:
    return len(first.about ^ second.about) <= len(words(first.literal.text) + words(second.literal.text))


def _holds(mention: Mention, literal: Literal, close: list[Mention]) -> bool:
    if supports(mention.literal, literal):
        return True
    said, claimed = mention.literal.value, literal.value
    if not (isinstance(said, Date) and isinstance(claimed, Date) and claimed.year and not said.year):
        return False
    # "In 2024 ... on 5 May": the year was given once.
    years = {other.literal.value.year for other in close if isinstance(other.literal.value, Date)} - {None}
    return years == {claimed.year} and claimed.parts == said.parts | {"year": claimed.year}


def _is_respelling(said: Literal, claimed: Literal) -> bool:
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
    rivals = [
        mention
        for mention in close
        if conflicts(mention.literal, literal)
        and mention.literal.text.lower() not in _ARTICLES
        and not any(supports(mention.literal, other) for other in claimed)
    ]
    is_label = (
        isinstance(literal.value, Quantity) and literal.kind is Kind.NUMBER and not literal.value.counted
    )
    if literal.loose or (is_label and any(supports(other, literal) for other in asked)):
        rivals = [mention for mention in rivals if _replaces(literal, mention.literal)]
        if not rivals:
            result.doubts += literal.text.lower() not in _ARTICLES
            return
    result.vetoes.append(Veto(literal, rivals[0].passage if rivals else None))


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
