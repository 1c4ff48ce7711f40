"""Meetings saved as text or Word files. Forms, FAQs and chats look alike, and are left as they are."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from retrieval.readers.base import Block, Reading, decode
from retrieval.readers.captions import with_labelled_speakers
from retrieval.readers.speakers import is_name, split_label
from retrieval.readers.speech import Cue, seconds_of, spoken_blocks

_CLOCK = r"\d{1,2}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?"
_NAME = r"(?P<name>[^\W\d][^:\n]{0,59}?)"
_TIMING = re.compile(rf"(?=[\d:]+[.,]\d)(?P<start>{_CLOCK}) *--> *(?P<end>{_CLOCK})(?: .*)?")
_OPENINGS = [
    re.compile(pattern)
    for pattern in (
        rf"\[{_NAME}\] (?P<start>{_CLOCK})(?P<text>)",  # Zoom's saved captions
        rf"{_NAME}\s{{1,8}}(?P<start>{_CLOCK})(?P<text>)",  # Teams
        rf"[\[(]?(?P<start>\d\d?:\d\d:\d\d)[\])]?\s{{1,8}}(?:[-–] )?{_NAME}(?<![.!?])(?P<text>)",
        rf"[\[(]?(?P<start>{_CLOCK})[\])]?\s{{1,8}}(?:[-–] )?{_NAME}:(?P<text>\s.*|)",
        rf"{_NAME} [\[(](?P<start>{_CLOCK})[\])]:?(?P<text>\s.*|)",
        rf"(?P<start>){_NAME}:(?P<text>\s.*)",
    )
]
_TIME_ALONE = re.compile(r"[\[(]?(\d\d?:\d\d:\d\d)[\])]?")
_NOTICE = re.compile(
    r"[^.:]{1,60} (?:(?:started|stopped) transcription|(?:começou|iniciou|parou) a transcrição)"
)
_CUE_NUMBER = re.compile(r"\d{1,6}|[\w-]{36}/[\d-]+")
_SAYS_TRANSCRIPT = re.compile(r"transcri|degrava|recording|gravação", re.IGNORECASE)
_TALK = re.compile(
    r"\b(?:I|we|you|let's|eu|nós|a gente|vocês?|vou|acho|posso|fico|\w+[aei]mos"
    r"|bom dia|boa tarde|obrigad[oa])\b",
    re.IGNORECASE,
)
_FEWEST_TURNS, _FEWEST_IF_TALK, _FEWEST_IF_EVIDENT = 20, 4, 2
_SPOKEN_SHARE = 0.7
_ITEMS_OF_MINUTES = 2
_LONGEST_LINE_OF_CHAT = 60


@dataclass(frozen=True)
class _Turn:
    speaker: str
    start: str
    end: str = ""
    first_words: str = ""


def or_transcript(reader: Callable[[bytes], Reading], plain: bool = False) -> Callable[[bytes], Reading]:
    """Wraps a reader, so that a file which turns out to be a transcript is read as one."""

    def read(data: bytes) -> Reading:
        reading = reader(data)
        blocks = transcript_blocks([Block(decode(data))] if plain else reading.blocks)
        return replace(reading, blocks=blocks) if blocks else reading

    return read


def transcript_blocks(blocks: Sequence[Block]) -> list[Block] | None:
    lines = [
        replace(block, text=line.strip())
        for block in blocks
        for line in (block.text.splitlines() if block.kind != "row" else [block.text])
        if line.strip()
    ]
    lines = list(_with_times_inline(lines))
    timings = {n: found for n, line in enumerate(lines) if (found := _TIMING.fullmatch(line.text))}
    turns = {n: _Turn("", found["start"], found["end"]) for n, found in timings.items()} or _turns(lines)
    if not turns:
        return None
    starts = list(turns)
    # Minutes name their speakers too, but have the agenda's items between the turns.
    items_between = sum(line.kind == "item" for line in lines[starts[0] : starts[-1]])
    if not turns[starts[0]].start and items_between >= _ITEMS_OF_MINUTES:
        return None
    items: list[Cue | Block] = [*lines[: starts[0]]]
    if timings and items and _CUE_NUMBER.fullmatch(items[-1].text):
        items.pop()
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        items += _spoken(turns[start], lines[start + 1 : end], is_last=end == len(lines))
    cues = [item for item in items if isinstance(item, Cue)]
    if sum(len(cue.text) + len(cue.speaker) + 20 for cue in cues) < _SPOKEN_SHARE * sum(
        len(i.text) for i in items
    ):
        return None
    if not timings and not _is_meeting(list(turns.values()), cues, lines[: starts[0]]):
        return None
    result: list[Block] = []
    for is_cue, group in groupby(items, lambda item: isinstance(item, Cue)):
        run = list(group)
        spoken = [item for item in run if isinstance(item, Cue)]
        if is_cue and not any(cue.speaker for cue in spoken):
            spoken = with_labelled_speakers(spoken)
        result += spoken_blocks(spoken) if is_cue else [item for item in run if isinstance(item, Block)]
    return result


def _with_times_inline(lines: list[Block]) -> Iterator[Block]:
    """Copies a time on a line of its own, as Google Meet writes it, onto each turn that follows."""
    clock = ""
    for line, following in zip(lines, [*lines[1:], Block("")], strict=False):
        if (found := _TIME_ALONE.fullmatch(line.text)) and is_name(split_label(following.text)[0]):
            clock = found[1]
        elif clock and line.kind != "row" and is_name(split_label(line.text)[0]):
            yield replace(line, text=f"[{clock}] {line.text}")
        else:
            yield line


def _turns(lines: list[Block]) -> dict[int, _Turn]:
    """Returns the turns by line number, in the one layout that most lines follow."""
    layouts = [
        {
            number: _Turn(found["name"].strip(), found["start"], first_words=found["text"].strip())
            for number, line in enumerate(lines)
            if line.kind != "row" and (found := opening.fullmatch(line.text)) and is_name(found["name"])
        }
        for opening in _OPENINGS
    ]
    return max(layouts, key=len)


def _spoken(turn: _Turn, following: list[Block], is_last: bool) -> list[Cue | Block]:
    """The turn, and what comes after it and is no speech: a table, a heading, a line with another label."""
    count = next((n for n, line in enumerate(following) if not _continues(turn, line)), len(following))
    said, speaker = [line.text for line in following[:count]], turn.speaker
    if turn.end and not is_last and len(said) > 1 and _CUE_NUMBER.fullmatch(said[-1]):
        said.pop()
    if turn.end and len(said) > 1 and is_name(said[0]) and not re.search(r"[:.,!?]$|: ", said[0]):
        speaker = said.pop(0)
    start, end = (seconds_of(clock) if clock else None for clock in (turn.start, turn.end))
    return [Cue(" ".join([turn.first_words, *said]).strip(), speaker, start, end), *following[count:]]


def _continues(turn: _Turn, line: Block) -> bool:
    label = split_label(line.text)[0]
    has_own_label = bool(turn.first_words and label and len(label.split()) <= 2)
    return line.kind not in ("row", "heading") and not has_own_label and not _NOTICE.fullmatch(line.text)


def _is_meeting(turns: list[_Turn], cues: list[Cue], preamble: list[Block]) -> bool:
    speakers = [turn.speaker for turn in turns]
    counts = Counter(speakers)
    # A chat shows the hour and minute. A recording shows seconds, or counts from zero.
    first = turns[0].start
    recorded = first.count(":") == 2 or first.startswith("0:")
    if (
        recorded
        or first.startswith("00:")
        or any(_SAYS_TRANSCRIPT.search(line.text) for line in preamble[:5])
    ):
        enough = len(turns) >= _FEWEST_IF_EVIDENT and (recorded or len(counts) < len(turns))
    else:
        is_chat = sum(len(cue.text) for cue in cues) < _LONGEST_LINE_OF_CHAT * len(cues) and bool(first)
        # Records repeat their fields in one order, and nobody in them says "I" or "we".
        period = len(counts)
        is_long = len(turns) >= max(_FEWEST_TURNS, 3 * period) and speakers[period:] != speakers[:-period]
        is_talk = not first and 4 * sum(bool(_TALK.search(cue.text)) for cue in cues) >= len(cues)
        enough = 1 < period < len(turns) and not is_chat
        enough = enough and (is_long or (is_talk and len(turns) >= _FEWEST_IF_TALK))
    sentences = sum(len(cue.text.split()) > 5 or cue.text.endswith((".", "?", "!")) for cue in cues)
    return enough and 3 * sentences >= len(cues)
