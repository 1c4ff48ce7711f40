"""Cues and turns of a meeting as blocks that say who spoke and when."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from retrieval.readers.base import Block, Extraction, Location
from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans

TRANSCRIPT = Extraction(0.6, "transcript")
_LONGEST_PAUSE = 3.0  # seconds, within a sentence
_LONGEST_UNPUNCTUATED = 400
_FEWEST_WORDS = 3
_FULL_STOP = re.compile(r"[.!?…][\"”')]?(?:\s|$)")


@dataclass(frozen=True)
class Cue:
    text: str
    speaker: str = ""
    start: float | None = None  # seconds
    end: float | None = None


@dataclass
class _Utterance:
    cues: list[Cue] = field(default_factory=list)
    unpunctuated: int = 0

    def add(self, cue: Cue) -> None:
        self.cues.append(cue)
        self.unpunctuated = len(cue.text) + (0 if _FULL_STOP.search(cue.text) else self.unpunctuated)

    def goes_on_in(self, cue: Cue, interrupted: bool) -> bool:
        last = self.cues[-1]
        if last.end is None or cue.start is None or self.unpunctuated > _LONGEST_UNPUNCTUATED:
            return False
        pause = cue.start - last.end
        return not is_finished(last.text) and pause <= (0.5 if interrupted else _LONGEST_PAUSE)


def is_finished(text: str) -> bool:
    return text.rstrip("\"”') ").endswith((".", "!", "?", "—")) and not text.endswith("...")


def spoken_blocks(cues: Iterable[Cue]) -> list[Block]:
    """Returns a block for each sentence, joined across cues even around someone else's interjection."""
    utterances: list[_Utterance] = []
    latest: dict[str, _Utterance] = {}
    for cue in cues:
        if not cue.text:
            continue
        current = latest.get(cue.speaker)
        if current is None or not current.goes_on_in(cue, interrupted=current is not utterances[-1]):
            current = latest[cue.speaker] = _Utterance()
            utterances.append(current)
        current.add(cue)
    language = detect_language(" ".join(each.cues[0].text for each in utterances[:100]))
    return [block for each in utterances for block in _sentences(each.cues, language)]


def _sentences(cues: list[Cue], language: str) -> Iterator[Block]:
    """Yields sentences that each open with the speaker, so that a quoted "I will do it" says who will."""
    text, speaker = " ".join(cue.text for cue in cues), " ".join(cues[0].speaker.split())
    offsets = [0]
    for cue in cues:
        offsets.append(offsets[-1] + len(cue.text) + 1)
    spans = sentence_spans(text, language)
    # A bare "Okay." stays with the sentence before it.
    starts = [0] + [
        start for start, end in spans[1:] if len(re.findall(r"\w+", text[start:end])) >= _FEWEST_WORDS
    ]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        seconds = cues[bisect_right(offsets, start) - 1].start
        location: Location = {} if seconds is None else {"time": _clock(seconds)}
        if speaker:
            location["speaker"] = speaker
        said = text[start:end].strip()
        yield Block(f"{speaker}: {said}" if speaker else said, location=location, extraction=TRANSCRIPT)


def _clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def seconds_of(clock: str) -> float:
    parts = reversed(clock.replace(",", ".").split(":"))
    return sum(float(part) * 60**place for place, part in enumerate(parts))
