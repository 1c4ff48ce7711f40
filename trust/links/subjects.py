"""Whether two alike statements are about different things: another branch, product, contract or period."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from retrieval.text import assertions, document_kinds, meetings
from retrieval.text.literals import Date, Kind, Literal, Quantity, conflicts
from retrieval.text.names import looks_translated
from retrieval.text.words import FUNCTION_WORDS, fold, words
from trust.links.statements import Source, Statement, terms_of

_NOT_NAMES = FUNCTION_WORDS | document_kinds.KINDS_OF_DOCUMENT
_WORD = re.compile(r"[^\W\d_]{2,}")
_INSIDE = re.compile(r"(?<=[\w,] )\w+")
_LABEL = re.compile(r"([^\W\d_]+) (?:n[º°o.]+ ?|#)?(\d{1,4}|[A-Z])\b(?![.,:/$]\d|[%$/])")
_HOLDER = re.compile(r"\b(?:is|was|be|by|é|foi|será|por|pel[oa])(?: [oa])? $")
_HOLDS = re.compile(r" (?:is|was|will be|é|foi|será) (?:the|our|o|a|noss[oa]) ")
_OWN_DAY = re.compile(r"\b(?:today|tomorrow|(?:this|next) week|hoje|amanha|[dn]?esta semana)\b")
# With this many words in common, two statements name their subject themselves.
_SELF_CONTAINED = 4
_remembered = lru_cache(maxsize=2048)  # a statement is in many pairs. Leave what these return unchanged.


@_remembered
def differ(one: Statement, other: Statement) -> bool:
    return _are_apart(one, other) or _titles_differ(one, other) or _names_differ(one, other)


def cannot_conflict(one: Statement, other: Statement) -> bool:
    """Like `differ`, but a name may have changed between two editions, and a decision between meetings."""
    if one.source.is_meeting and other.source.is_meeting:
        return not _may_reverse(one, other) or differ(_timeless(one), _timeless(other))
    return _are_apart(one, other) if _are_editions(one.source, other.source) else differ(one, other)


def _are_apart(one: Statement, other: Statement) -> bool:
    return any(test(one, other) for test in (_codes_differ, _labels_differ, _tiers_differ, _periods_differ))


def _may_reverse(one: Statement, other: Statement) -> bool:
    """Whether one changes or decides something. Other notes, and their dates, hold for their own day."""
    if any(_OWN_DAY.search(fold(each.text)) for each in (one, other)):
        return False
    if any(meetings.REVISES.search(fold(each.text)) for each in (one, other)):
        return True
    decides = (
        re.search(meetings.DECISIONS.stated, fold(each.text))
        or re.fullmatch(
            rf"(?:\w+ )?{meetings.DECISIONS.headed}(?: \w+)?", " ".join(words(each.source.headings[-1]))
        )
        for each in (one, other)
    )
    return any(decides) and not (_dates(one.figures) and _dates(other.figures))


def _timeless(statement: Statement) -> Statement:
    """The statement without its meeting's title, which has the date or number, or the notes around it."""
    source = replace(statement.source, context=" > ".join(statement.source.headings[1:]), opening="")
    return replace(statement, source=source)


def _are_editions(first: Source, second: Source) -> bool:
    """Whether the two stand under the same title and heading, but for words such as "old"."""
    ours, theirs = (list(map(document_kinds.title_subject, s.headings)) for s in (first, second))
    return len(ours) > 1 and ours[0] == theirs[0] and ours[-1] == theirs[-1]


@_remembered
def holder(statement: Statement) -> Literal | None:
    """The name that the statement is there to give: "The auditor is Ana Reis", "Ana Reis is the auditor"."""
    if statement.figures:
        return None
    gist = statement.gist().rstrip(".! ")
    for name in (each for each in statement.literals if each.kind is Kind.NAME):
        before, found, after = gist.partition(name.text)
        if found and ((not after and _HOLDER.search(before)) or (not before and _HOLDS.match(after))):
            return name
    return None


def rival_holders(one: Statement, other: Statement) -> list[tuple[Literal, Literal]]:
    """The name that `one` gives, with each name of `other` that could stand in its place."""
    given = holder(one)
    if not given or set(words(given.text)) & set(words(other.source.text)) - _NOT_NAMES:
        return []
    known = set(words(f"{one.source.context} {one.source.text}"))
    names = [own] if (own := holder(other)) else [each for each in other.literals if each.kind is Kind.NAME]
    return [(given, name) for name in names if not set(words(name.text)) & known - _NOT_NAMES][:2]


def share_a_name(one: Statement, other: Statement) -> bool:
    return bool(_own_names(one, other) & _own_names(other, one))


def _layers(statement: Statement) -> tuple[str, ...]:
    """Where a subject may be given, nearest first."""
    return statement.text, statement.antecedent, statement.source.context, statement.source.opening


def _codes_differ(one: Statement, other: Statement) -> bool:
    def codes(statement: Statement) -> list[Literal]:
        found = (
            [each for each in statement.source.literals_in(text) if _names_a_thing(each)]
            for text in _layers(statement)
        )
        return next(filter(None, found), [])

    ours, theirs = codes(one), codes(other)
    return bool(ours and theirs) and not {code.value for code in ours} & {code.value for code in theirs}


def _names_a_thing(literal: Literal) -> bool:
    is_version = re.fullmatch(r"(?:v|rev)[.-]?[\d.]+", literal.text, re.IGNORECASE)
    return literal.kind is Kind.CODE and literal.text[0].isalpha() and not is_version


def _labels_differ(one: Statement, other: Statement) -> bool:
    """Whether the two label the same noun differently, as in "Line 2" and "Line 3"."""
    ours, theirs = _labels(one), _labels(other)
    return any(not ours[word] & theirs[word] for word in ours.keys() & theirs.keys())


def _tiers_differ(one: Statement, other: Statement) -> bool:
    """Whether their headings are alike but for an amount: "After 3 years" and "After 5 years"."""

    def tier(statement: Statement) -> tuple[list[str], set[object]]:
        heading = "".join(statement.source.headings[1:][-1:])
        amounts = (each for each in statement.source.literals_in(heading) if isinstance(each.value, Quantity))
        spelled = [word for word in words(heading) if word.isalpha()]
        return spelled, {each.value for each in amounts if each.kind is not Kind.NUMBER}

    (our_words, ours), (their_words, theirs) = tier(one), tier(other)
    return our_words == their_words and bool(ours and theirs) and ours != theirs


@_remembered
def _labels(statement: Statement) -> dict[str, set[str]]:
    labels: dict[str, set[str]] = {}
    for text in (statement.text, statement.source.context):
        literals = statement.source.literals_in(text)
        measured = {each.start for each in literals if each.kind not in (Kind.NUMBER, Kind.NAME, Kind.CODE)}
        for found in _LABEL.finditer(text):
            word, label = fold(found[1]), found[2]
            # A sentence's only figure is what it states: "Dial extension 4190".
            is_stated = text is statement.text and label.isdigit() and _is_amount(found, statement)
            if word not in _NOT_NAMES and found.start(2) not in measured and not is_stated:
                labels.setdefault(word, set()).add(label)
    return labels


def _is_amount(label: re.Match[str], statement: Statement) -> bool:
    if label[1].istitle() and label.start():
        return False
    return not any(figure.start > label.end() for figure in statement.figures[1:]) or any(
        figure.start == label.start(2) and fold(label[1]).endswith(("s", "ed", "ou", "m"))
        for figure in statement.figures
    )


def _titles_differ(one: Statement, other: Statement) -> bool:
    """Whether similar titles name different subjects: "Terms for grocers" and "Terms for pharmacies"."""
    first, second = one.source, other.source
    ours, theirs = (
        terms_of(" ".join(set(words(s.context)) - _NOT_NAMES), s.language) for s in (first, second)
    )
    if first.language != second.language or 2 * len(ours & theirs) < max(len(ours), len(theirs), 1):
        return False
    here, there = terms_of(first.text, first.language), terms_of(second.text, second.language)
    only_ours, only_theirs = (ours - theirs) & (here - there), (theirs - ours) & (there - here)
    return all(any(map(str.isalpha, terms)) for terms in (only_ours, only_theirs))


def _periods_differ(one: Statement, other: Statement) -> bool:
    ours, theirs = _periods(one), _periods(other)
    for part in ("year", "half", "quarter", "month", "day", "weekday"):
        first, second = (_nearest(part, periods) for periods in (ours, theirs))
        if first and second and not first & second:
            return True
    if any(ours) and any(theirs):
        pairs = [(a, b) for a in next(filter(None, ours)) for b in next(filter(None, theirs))]
        return all(conflicts(a, b) for a, b in pairs)
    # Two undated sets of minutes tell of two meetings.
    records = all(
        each.is_past and document_kinds.RECORD.search(fold(each.source.context)) for each in (one, other)
    )
    return records and len(one.terms & other.terms) < _SELF_CONTAINED and not _share_a_figure(one, other)


def _share_a_figure(one: Statement, other: Statement) -> bool:
    return bool({each.value for each in one.literals} & {each.value for each in other.literals})


def _nearest(part: str, layers: list[list[Literal]]) -> set[int]:
    found = ({getattr(date.value, part) for date in dates} - {None} for dates in layers)
    return next(filter(None, found), set())


@_remembered
def _periods(statement: Statement) -> list[list[Literal]]:
    """The dates that say when the statement holds, nearest first, without a date that is its own value."""
    source = statement.source
    dates = _dates(statement.literals)
    amounts = [each for each in statement.figures if not isinstance(each.value, Date) and not each.loose]
    stated = [] if amounts else dates[-1:]
    own = [
        date
        for date in dates
        if date not in stated and not assertions.IN_FORCE_FROM.search(statement.text[: date.start])
    ]
    # The year of a policy is its edition, and a later edition contradicts an earlier one.
    if not (statement.is_past or stated or document_kinds.RECORD.search(fold(source.context))):
        return [own]
    around = [
        statement.antecedent,
        source.context,
        "" if source.opening == statement.text else source.opening,
    ]
    return [own, *(_dates(source.literals_in(text)) for text in around)]


def _dates(literals: Iterable[Literal]) -> list[Literal]:
    return [each for each in literals if isinstance(each.value, Date)]


def _names_differ(one: Statement, other: Statement) -> bool:
    ours, theirs = _own_names(one, other), _own_names(other, one)
    if ours & theirs and _tell_of_one_date(one, other):
        return False  # two accounts of one event, each with names of its own
    if _each_lacks(ours, theirs, " ".join(_layers(one)[:3]), " ".join(_layers(other)[:3])):
        return True
    first, second = one.source, other.source
    if ours & theirs and not _are_twins(first.context, second.context):
        return False
    whole = f"{first.context} {one.text} {first.opening}", f"{second.context} {other.text} {second.opening}"
    if _are_twins(first.context, second.context):
        titled = _capitalized(first.context, first, second), _capitalized(second.context, second, first)
        if _each_lacks(*titled, *whole):
            return True
    if not (ours and theirs) and _each_lacks(ours or _titled(first), theirs or _titled(second), *whole):
        return True
    leans = len(one.terms & other.terms) < _SELF_CONTAINED and first.language == second.language
    if leans or _are_twins(first.opening, second.opening):
        return _each_lacks(ours or _setting(one, other), theirs or _setting(other, one), *whole)
    return False


@_remembered
def _titled(source: Source) -> set[str]:
    """The names inside a title, unless its every word has a capital."""
    has_lower_case = any(
        word.islower() and fold(word) not in _NOT_NAMES for word in _WORD.findall(source.context)
    )
    return _names(source.context, source) if has_lower_case else set()


def _tell_of_one_date(one: Statement, other: Statement) -> bool:
    """Whether the two have the same dates as their only figures, and are otherwise worded differently."""
    ours, theirs = ({each.value for each in statement.figures} for statement in (one, other))
    reworded = 2 * len(one.terms & other.terms) < min(len(one.terms), len(other.terms))
    return bool(ours) and ours == theirs and all(isinstance(value, Date) for value in ours) and reworded


def _own_names(statement: Statement, other: Statement) -> set[str]:
    own = _names(statement.text, statement.source) - _given(statement, other)
    return own or _names(statement.antecedent, statement.source)


def _setting(statement: Statement, other: Statement) -> set[str]:
    source = statement.source
    in_title = set(words(source.context)) & _names(source.text, source)
    return (_names(source.opening, source) | in_title) - _given(statement, other)


def _given(statement: Statement, other: Statement) -> set[str]:
    """The words of the names that are the statement's value rather than its subject."""
    names = [holder(statement), *(name for _, name in rival_holders(other, statement))]
    return {word for name in names if name for word in words(name.text)}


@_remembered
def _names(text: str, source: Source) -> set[str]:
    """Returns the folded words of names. A sentence's first word counts only if capitalized elsewhere."""
    inside = set(_INSIDE.findall(f"{text}\n{source.text}"))
    found = {fold(word) for word in _WORD.findall(text) if word[0].isupper() and word in inside} - _NOT_NAMES
    figures = (each for each in source.literals_in(text) if isinstance(each.value, Date | Quantity))
    return found - {word for figure in figures for word in words(figure.text)}


def _capitalized(title: str, source: Source, other: Source) -> set[str]:
    """The words of a title that may be names: neither text has them in lower case."""
    common = {fold(word) for word in _WORD.findall(f"{source.text} {other.text}") if word.islower()}
    dated = {word for date in _dates(source.literals_in(title)) for word in words(date.text)}
    return {fold(word) for word in _WORD.findall(title) if word[0].isupper()} - common - dated - _NOT_NAMES


def _are_twins(first: str, second: str) -> bool:
    """Whether two titles, or two openings, fill in one pattern."""
    ours, theirs = (set(words(text)) - FUNCTION_WORDS for text in (first, second))
    return 3 * len(ours & theirs) >= max(len(ours), len(theirs), 1) or len(ours) == len(theirs) == 1


def _each_lacks(ours: set[str], theirs: set[str], our_text: str, their_text: str) -> bool:
    def lacks(text: str, names: set[str]) -> bool:
        return any(not looks_translated(name, text) for name in names)

    return lacks(their_text, ours) and lacks(our_text, theirs)
