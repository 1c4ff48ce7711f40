"""Chats as WhatsApp exports them: each message with its sender and time, under its day."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby

from retrieval.readers import limits
from retrieval.readers.base import Block, Extraction, Reading, decode
from retrieval.readers.speakers import is_field, is_name
from retrieval.readers.speech import Cue, spoken_blocks
from retrieval.text.language import detect_language

_DAY = r"(?P<day>\d{1,4}[/.-]\d\d?[/.-]\d{1,4})"
_TIME = (
    r"(?P<hour>\d\d?)[:.h](?P<minute>\d\d)(?:[:.]\d\d)?(?: ?(?P<half>[ap]\.? ?m\.?|da \w{5,9}|mei[oa]-\w+))?"
)
_OPENINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_DAY},? (?:às )?{_TIME} [-–] ",  # Android
        rf"\[{_DAY},? {_TIME}\] ",  # iPhone
        rf"\[{_TIME}, {_DAY}\] ",  # copied from the desktop
    )
]
_SENDER = re.compile(r'(?P<name>(?:[^:"“]|["“][^:"”]{1,40}["”]){1,100}):(?: |$)')
_BY_THE_APP = "\u200e"  # an iPhone puts it before what no person typed, and before telephone numbers
_MARKS = str.maketrans(dict.fromkeys("\u200f\u202a\u202c\u2068\u2069") | {"\u202f": " ", "\xa0": " "})
_NO_WORDS = re.compile(
    r"<[^<>]{0,40}(?:omi[st]|ocult|attach|anex|adjunt)[^<>]{0,150}>|null"
    r"|\S{1,100}(?: \S{1,30}){0,9} \((?:file attached|arquivo anexado|ficheiro anexado)\)"
    r"|(?:this message was deleted|you deleted this message|missed (?:voice|video) call"
    r"|(?:es[st]a )?mensagem (?:foi )?apagada|você apagou es[st]a mensagem|chamada de \w+ perdida)\.?"
    r"|(?:image|video|audio|sticker|gif|document) omitted"
    r"|(?:imagem|vídeo|áudio|figurinha) o(?:cultad|mitid)[oa]",
    re.IGNORECASE,
)
_OF_SECURITY = re.compile(r"(?i)encrypt|criptograf|cifrad|security code|código de segurança")
_EDITED = re.compile(
    r" ?<(?:this message was edited|(?:es[st]a )?mensagem (?:foi )?editada)\.?>$", re.IGNORECASE
)
_STRUCK = re.compile(r"(?<![\w~])~(?=\S)[^~]{1,300}(?<=\S)~(?![\w~])")
_EMPHASIS = re.compile(r"(?<![\w*])([*_])(?=\S)([^*_]{1,300})(?<=\S)\1(?![\w*])")
_MOST_LINES_ABOVE, _OPENING_LENGTH, _FEWEST_MESSAGES = 3, 2000, 2


@dataclass
class _Message:
    day: str  # as written
    seconds: int
    says_am_or_pm: bool
    sender: str  # none for a notice, such as who joined
    lines: list[str] = field(default_factory=list)


def or_chat(reader: Callable[[bytes], Reading]) -> Callable[[bytes], Reading]:
    """Wraps a reader, so that a file which turns out to be a chat is read as one."""

    def read(data: bytes) -> Reading:
        limits.check_text(data)
        return _chat(decode(data)) or reader(data)

    return read


def _chat(text: str) -> Reading | None:
    first = [line.lstrip(_BY_THE_APP) for line in _lines(text[:_OPENING_LENGTH])[: _MOST_LINES_ABOVE + 1]]
    found = ((number, each) for number, line in enumerate(first) for each in _OPENINGS if each.match(line))
    start, opening = next(found, (0, None))
    if opening is None:
        return None
    messages = _messages(_lines(text)[start:], opening)
    # A log has the same stamps, before a level or before no name at all.
    sent = sum(bool(each.sender) and not is_field(each.sender.split(".")[-1]) for each in messages)
    if sent < _FEWEST_MESSAGES or 2 * sent < len(messages):
        return None
    blocks = [*map(Block, first[:start]), *_blocks(messages)]
    return Reading(blocks, published_at=_last_day(messages, text), is_chat=True)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.translate(_MARKS).splitlines() if line.strip()]


def _messages(lines: Sequence[str], opening: re.Pattern[str]) -> list[_Message]:
    messages: list[_Message] = []
    for line in lines:
        if not (stamp := opening.match(line.lstrip(_BY_THE_APP))):
            messages[-1].lines.append(line)
            continue
        rest = stamp.string[stamp.end() :]
        sender = _SENDER.match(rest)
        name = sender["name"].strip(f"~ {_BY_THE_APP}") if sender else ""
        said = rest[sender.end() :] if sender else rest
        is_notice = re.match(rf"{_BY_THE_APP}(?![+\d@])", said) or (not sender and _OF_SECURITY.search(said))
        says_am_or_pm = (stamp["half"] or "").lower().startswith(("a", "p"))
        messages.append(
            _Message(stamp["day"], _seconds(stamp), says_am_or_pm, name, [] if is_notice else [said])
        )
    return messages


def _seconds(stamp: re.Match[str]) -> int:
    hour, half = int(stamp["hour"]), (stamp["half"] or "").lower()
    if half:
        is_late = half.startswith("p") or half.endswith(("tarde", "dia")) or ("noite" in half and hour != 12)
        hour = hour % 12 + 12 * is_late
    return 3600 * hour + 60 * int(stamp["minute"])


def _blocks(messages: Sequence[_Message]) -> Iterator[Block]:
    for day, of_the_day in groupby(messages, lambda each: each.day):
        cues = [Cue(_typed(line), each.sender, each.seconds) for each in of_the_day for line in each.lines]
        if said := spoken_blocks(cues):
            yield Block(day, "heading", level=2)
        for block in said:
            place = block.location | {"time": str(block.location["time"])[:5]}
            if not is_name(str(place.get("speaker"))):  # a telephone number is masked only in the text
                place.pop("speaker", None)
            yield replace(block, location=place, extraction=Extraction())


def _typed(line: str) -> str:
    """What the sender wrote and let stand."""
    typed = " ".join(each for each in line.split(_BY_THE_APP) if not _NO_WORDS.fullmatch(each.strip()))
    return " ".join(_EMPHASIS.sub(r"\2", _STRUCK.sub("", _EDITED.sub("", typed))).split())


def _last_day(messages: Sequence[_Message], text: str) -> datetime | None:
    """Takes the order of day and month in which the messages run forwards, or else the phone's likely one."""
    written = [[int(part) for part in re.split(r"\D", day)] for day, _ in groupby(m.day for m in messages)]
    is_american = messages[0].says_am_or_pm and detect_language(text[:_OPENING_LENGTH]) == "en"
    readings = []
    for day_first in (not is_american, is_american):
        with suppress(ValueError):
            readings.append([_date(parts, day_first) for parts in written])
    past = [days for days in readings if days[-1] <= datetime.now(UTC).date() + timedelta(days=1)]
    days = next((days for days in past if days == sorted(days)), next(iter(past), None))
    return datetime.combine(days[-1], time(12), UTC) if days else None


def _date(parts: Sequence[int], day_first: bool) -> date:
    first, second, third = parts
    if first > 31:
        return date(first, second, third)
    year = third + 2000 * (third < 100)
    return date(year, second, first) if day_first else date(year, first, second)
