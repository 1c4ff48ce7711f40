"""Who said a thing and when, as a claim gives it and as a message or meeting has it."""

import re
from datetime import timedelta

from retrieval.text.document_kinds import MEETING, MINUTES
from retrieval.text.literals import Date, Kind, Literal, comparable, supports
from retrieval.text.meetings import MAIL, SAYING
from retrieval.text.patterns import any_word
from retrieval.text.words import fold, words
from verification.verifier.claims import Claim
from verification.verifier.names import name_words
from verification.verifier.passages import Passage
from verification.verifier.premises import Frame
from verification.verifier.sources import Sources

_REPORTS = f"{SAYING}|" + any_word(
    "asked offered announced noted told warned confirmed pediu perguntou informou anunciou confirmou"
)
_BEFORE_ITS_DAY = re.compile(
    rf"(?:(?:{MEETING}|{MINUTES}|{MAIL}|{_REPORTS})(?: \w+){{1,3}}|^(?:on|em|no dia)) $"
)
_SAYS = re.compile(rf"\W*(?:[\w/,-]+ ){{0,5}}?(?:{_REPORTS})")
_LABEL = re.compile(r"\b([A-Z]\w+) #?$")
_DAYS_AWAY = {"today": 0, "tonight": 0, "hoje": 0, "tomorrow": 1, "amanha": 1, "yesterday": -1, "ontem": -1}
_HALF_A_YEAR = 6


def dates_an_occasion(claim: Claim, literal: Literal) -> bool:
    """Whether the date says when something was said, as in "the meeting of 5 May"."""
    is_day = isinstance(literal.value, Date) and literal.value.day is not None
    return is_day and bool(_BEFORE_ITS_DAY.search(fold(claim.statement[: literal.start])))


def names_another_sender(claim: Claim, name: Literal, passage: Passage, sources: Sources) -> bool:
    """Whether the claim gives this passage to someone else who wrote in the thread."""
    own = set(name_words(name))
    is_speaker = name.start == 0 or _SAYS.match(fold(claim.statement[name.end :]))
    if not (passage.frame.sender and is_speaker):
        return False
    writers = (text.frame.sender for text in sources.texts if text.thread == passage.origin.thread)
    is_known = not own.isdisjoint(words(f"{passage.frame.sender} {passage.reading}"))
    return not is_known and any(own <= set(words(writer)) for writer in writers)


def named_before(claim: Claim, wanted: Literal, reply: Passage, sources: Sources) -> int | None:
    """The earlier passage with a link, code or label that a reply leaves unsaid, if it can mean no other."""
    label = _label(wanted, claim.statement)
    if not (reply.frame.sender and (label or wanted.kind in (Kind.LINK, Kind.CODE))):
        return None

    def is_alike(said: Literal, passage: Passage) -> bool:
        same_shape = set(said.text) & set("/@") == set(wanted.text) & set("/@")
        return comparable(said, wanted) and same_shape and _label(said, passage.reading) == label

    alike = [
        (number, said)
        for number, passage in enumerate(sources.passages)
        if reply.origin.follows(passage.origin) or passage.origin.document == reply.origin.document
        for said in passage.literals
        if is_alike(said, passage)
    ]
    earlier = (number for number, _ in alike if reply.origin.follows(sources.passages[number].origin))
    return next(earlier, None) if all(supports(said, wanted) for _, said in alike) else None


def _label(literal: Literal, text: str) -> str:
    """The capitalized word before a number, as in "Room 12"."""
    before = _LABEL.search(text[: literal.start][-30:]) if literal.kind is Kind.NUMBER else None
    return before[1] if before else ""


def day_meant(wanted: Literal, passage: Passage) -> str:
    """Returns the words by which the passage means this date, given its own day: "tomorrow", "5 May"."""
    day, claimed = passage.frame.day, wanted.value
    if day is None or not isinstance(claimed, Date):
        return ""
    away = {word: _DAYS_AWAY[word] for word in words(passage.reading) if word in _DAYS_AWAY}
    for said in (each for each in passage.literals if each.kind is Kind.DATE):
        assert isinstance(said.value, Date)
        if said.value.parts.keys() == {"weekday"}:
            away[said.text] = ((said.value.weekday or 0) - day.weekday()) % 7
        elif said.value.month and not said.value.year:
            year = day.year + round((day.month - said.value.month) / (2 * _HALF_A_YEAR))
            if claimed.parts.items() <= (said.value.parts | {"year": year}).items():
                return said.text
    days = ((text, Frame(day=day + timedelta(days)).date) for text, days in away.items())
    return next((text for text, meant in days if meant and claimed.day and supports(meant, wanted)), "")
