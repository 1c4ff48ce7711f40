"""Whether the evidence states a figure or date of the claim, or gives it by arithmetic."""

from collections.abc import Sequence
from itertools import chain

from retrieval.text.literals import (
    Conventions,
    Date,
    Kind,
    Literal,
    Quantity,
    comparable,
    conflicts,
    extract,
    supports,
)
from retrieval.text.words import fold
from verification.verifier import arithmetic, occasions
from verification.verifier.arithmetic import Mention
from verification.verifier.quick_pass.check import Check, Veto

_ARTICLES = {"um", "uma", "one"}


def check_figure(check: Check, figure: Literal) -> None:
    near, further = [*check.window.whole, *check.near], check.further
    if is_occasion := bool(check.best.frame.day) and occasions.dates_an_occasion(check.claim, figure):
        near, further = check.sources.with_context([check.window.best]), []
    close = check.mentions(dict.fromkeys(near))
    said = chain(_framing(check), close, (each for n in further for each in check.sources.mentions(n)))
    if holder := next((each for each in said if _holds(each.literal, figure, close)), None):
        if holder.passage is not None and not figure.loose:
            check.holders.append(holder.passage)
        if holder.passage is not None and _is_respelling(holder.literal, figure):
            check.spellings[figure] = holder.literal.text
    elif is_occasion or not (
        _is_meant(check, figure, near)
        or _is_askers(check, figure, close)
        or _is_computed(check, figure, further)
        or _was_named_before(check, figure)
    ):
        _note_missing(check, figure, close)


def _is_meant(check: Check, figure: Literal, numbers: Sequence[int]) -> bool:
    for number in numbers:
        if said := occasions.day_meant(figure, check.sources.passages[number]):
            check.spellings[figure] = said
            check.holders.append(number)
            return True
    return False


def _was_named_before(check: Check, figure: Literal) -> bool:
    holder = occasions.named_before(check.claim, figure, check.best, check.sources)
    check.holders += [] if holder is None else [holder]
    return holder is not None


def _is_askers(check: Check, figure: Literal, close: list[Mention]) -> bool:
    """Whether the asker gave this figure, and the evidence has one to hold it against."""
    is_told = any(supports(each, figure) for each in check.claim.told)
    is_asked = figure.start < check.claim.reply_at
    if not ((is_told or is_asked) and any(comparable(each.literal, figure) for each in close)):
        return False
    gives_rule = any(
        supports(said.literal, each)
        for said in close
        for each in check.claim.literals
        if comparable(each, figure)
    )
    if not (is_asked or gives_rule or check.claim.is_reply):  # it may be giving their figure as the rule
        return False
    check.rests_on_asker |= is_told
    return True


def _is_computed(check: Check, figure: Literal, further: list[int]) -> bool:
    if check.best.is_row:
        return _derives(check, figure, check.mentions([check.window.best]))
    told = [Mention(each) for each in check.claim.told]
    mentions = [*check.mentions(check.near), *told, *check.mentions(further)]
    day = [Mention(check.best.frame.date)] if check.best.frame.date else []
    if _derives(check, figure, [*mentions, *day]):
        return True
    columns = check.figure_columns
    if not arithmetic.ADDS.search(fold(check.claim.statement)):
        return any(_derives(check, figure, each) for each in columns) or _counts(check, figure, further)
    if whole := next(filter(None, (each.total(figure) for each in columns)), None):
        check.note(whole)
    return bool(whole) or _counts(check, figure, further)


def _derives(check: Check, figure: Literal, mentions: list[Mention]) -> bool:
    firm = [each for each in mentions if not each.literal.loose or each.literal.kind is Kind.DURATION]
    if found := not figure.loose and arithmetic.derive(figure, firm, check.claim.statement):
        check.note(found)
    return bool(found)


def _counts(check: Check, figure: Literal, further: list[int]) -> bool:
    """Counts the list that the claim counts. If it has another length, that is a veto."""
    if not (arithmetic.is_count(figure) and isinstance(figure.value, Quantity)):
        return False
    sources, statement = check.sources, check.claim.statement
    read = dict.fromkeys(sources.passages[n].source for n in [check.window.best, *check.near, *further])
    meant = [each for n in read for each in sources.lists_in(n).named_for(figure.value.counted, statement)]
    found = meant or sources.lists_in(check.best.source).at_hand(check.window.best, statement)
    if right := next((each for each in found if len(each.items) == figure.value.number), None):
        check.note(arithmetic.count(figure, right.items, right.passages))
    elif meant:
        check.vetoes.append(Veto(figure))
    return bool(right or meant)


def _framing(check: Check) -> list[Mention]:
    """The figures of the titles, and the day of the best passage. Other messages' days are not its."""
    frames = dict.fromkeys(check.sources.passages[number].frame for number in check.near)
    day = check.best.frame.date
    is_dated = day is not None and any(supports(day, each) for each in check.claim.literals)
    days = [frame.date for frame in frames] if is_dated else [day]
    order = Conventions(check.best.conventions.day_first)
    titled = (each for frame in frames for each in extract(frame.title, check.best.language, order))
    return [Mention(each) for each in [*days, *titled] if each and each.kind is not Kind.NAME]


def _note_missing(check: Check, literal: Literal, close: list[Mention]) -> None:
    rivals = (
        mention
        for mention in close
        if conflicts(mention.literal, literal)
        and mention.literal.text.lower() not in _ARTICLES
        and not any(supports(mention.literal, other) for other in check.claim.literals)
    )
    value = literal.value
    is_label = isinstance(value, Quantity) and literal.kind is Kind.NUMBER and not value.counted
    asked = extract(check.claim.question, check.claim.language) if is_label else []
    if literal.loose or any(supports(other, literal) for other in asked):
        if rival := next((mention for mention in rivals if _replaces(literal, mention.literal)), None):
            check.vetoes.append(Veto(literal, rival.passage))
    else:
        check.vetoes.append(Veto(literal, next((mention.passage for mention in rivals), None)))


def _holds(said: Literal, claimed: Literal, close: list[Mention]) -> bool:
    if supports(said, claimed):
        return True
    one, other = said.value, claimed.value
    if not (isinstance(one, Date) and isinstance(other, Date) and other.year and not one.year):
        return False
    # A date with no year takes the only year given nearby, as in "In 2024 ... on 5 May".
    years = {each.literal.value.year for each in close if isinstance(each.literal.value, Date)} - {None}
    return years == {other.year} and other.parts == one.parts | {"year": other.year}


def _is_respelling(said: Literal, claimed: Literal) -> bool:
    if isinstance(said.value, Date) and isinstance(claimed.value, Date) and "/" in said.text:
        return bool(claimed.value.month) or supports(claimed, said)  # a model can't read 12/03 as March
    if (
        claimed.text.lower() in (said.text.lower(), said.text.lower().strip("()-"))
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


def _replaces(loose: Literal, said: Literal) -> bool:
    """Whether a loose word stands exactly where the evidence has another figure."""
    if not (isinstance(loose.value, Quantity) and isinstance(said.value, Quantity)):
        return False
    if loose.kind is Kind.DURATION:
        return said.loose and " " not in said.text + loose.text  # "weekly" for "monthly"
    same_thing = bool(loose.value.counted) and loose.value.counted == said.value.counted
    return same_thing and loose.text.lower() not in _ARTICLES
