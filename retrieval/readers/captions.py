"""WebVTT and SubRip files. Teams marks a speaker with a tag, and Zoom writes the name before a colon."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import srt
import webvtt
from django.utils.translation import gettext as _
from webvtt.errors import MalformedCaptionError, MalformedFileError

from retrieval.readers import limits
from retrieval.readers.base import Reading, Unreadable, decode
from retrieval.readers.speakers import is_name, split_label
from retrieval.readers.speech import Cue, is_finished, seconds_of, spoken_blocks

_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?\s([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)(?:[ .][^<>]{0,200})?>|<[\d:.]{5,12}>|\{\\[^{}]{0,40}\}")
_TIMING = re.compile(r"^[ \t]*[\d:.,]{4,16} *-->", re.MULTILINE)
_ENDS_IN_TIMING = re.compile(r"\n\n(?:[\w/-]+\n)?\d+:[\d:., >-]*\n$")
_MOSTLY = 0.7


def read_vtt(data: bytes) -> Reading:
    text = _lines(data)
    try:
        captions = webvtt.from_string(text).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise Unreadable(_("This is not a WebVTT file, or it is damaged.")) from error
    # The library passes over what it can't read.
    if len(captions) < len(_TIMING.findall(text)) or _ENDS_IN_TIMING.search(text[-100:]):
        raise Unreadable(_("A cue of this WebVTT file is damaged or cut off."))
    return _reading(
        [Cue(each.raw_text, "", seconds_of(each.start), seconds_of(each.end)) for each in captions]
    )


def read_srt(data: bytes) -> Reading:
    text = _lines(data)
    refusal = Unreadable(_("This is not a SubRip file, or it is damaged or cut off."))
    if not _TIMING.search(text[:1000]) or _ENDS_IN_TIMING.search(text[-100:]):
        raise refusal
    try:
        subtitles = list(srt.parse(text))
    except (srt.SRTParseError, srt.TimestampParseError, OverflowError) as error:
        raise refusal from error
    return _reading([Cue(s.content, "", s.start.total_seconds(), s.end.total_seconds()) for s in subtitles])


def _lines(data: bytes) -> str:
    limits.check_text(data)
    stripped = "\n".join(line.strip() for line in decode(data).removeprefix("\ufeff").splitlines())
    return re.sub(r"\n{3,}", "\n\n", stripped).strip() + "\n"


def _reading(raw: list[Cue]) -> Reading:
    cues = [cue for each in raw for cue in _voices(each)]
    return Reading(spoken_blocks(cues if any(cue.speaker for cue in cues) else with_labelled_speakers(cues)))


def _voices(cue: Cue) -> Iterator[Cue]:
    pieces = ["", *_VOICE.split(cue.text)]
    for speaker, marked in zip(pieces[::2], pieces[1::2], strict=True):
        lines = html.unescape(_TAG.sub("", marked)).strip().split("\n")
        # Two people may share a cue, each on a line.
        starts = [n for n, line in enumerate(lines) if n == 0 or is_name(split_label(line)[0])]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
            if text := " ".join(" ".join(lines[start:end]).split()):
                yield replace(cue, text=text, speaker=html.unescape(speaker).strip())


def with_labelled_speakers(cues: list[Cue]) -> list[Cue]:
    """Takes speakers from "Name:" labels. An unlabelled cue gets one only if it continues a sentence."""
    labels = Counter(split_label(cue.text)[0] for cue in cues)
    mostly_labelled = labels[""] <= (1 - _MOSTLY) * len(cues)
    named: list[Cue] = []
    for cue in cues:
        label, said = split_label(cue.text)
        # In Zoom people also go by "ana.souza" or "iPhone de Ana".
        if is_name(label) or (label and mostly_labelled and labels[label] > 1):
            named.append(replace(cue, text=said, speaker=label))
        elif named and not label and not is_finished(named[-1].text):
            named.append(replace(cue, speaker=named[-1].speaker))
        else:
            named.append(cue)
    return named
