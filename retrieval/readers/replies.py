"""Telling what a sender wrote from what they quote or forward, and from their signature."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from retrieval.readers.attributions import Attribution, attribution_at
from retrieval.text.courtesies import FAREWELL

Voice = Literal["own", "header", "quoted", "signature"]  # a header introduces what is quoted

_LONGEST_SIGNATURE = 12  # lines
_LONGEST_SIGNATURE_LINE = 100
_FAREWELL = re.compile(rf"(?:{FAREWELL})[ ,.!]*", re.IGNORECASE)
_DEVICE = re.compile(
    r"(?:sent from|enviado d[oe]|get|obter o|baixe o) (?:my |meu |o )?"
    r"(?:iphone|ipad|android|galaxy|samsung|smartphone|celular|outlook|mail|yahoo)\b.{0,60}",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(
    r"(?=.{0,80}\b(?:this|est[ae]|ess[ae]) (?:e-?mail|message|mensagem))(?=.*(?:confiden|sigilos|privileg))"
    r"(?=.*(?:recipient|addressee|in error|destinatári|por engano))",
    re.IGNORECASE,
)
_NAME_WROTE = re.compile(r"((?:[^\s:]+ ){0,3}[^\s:]+) (?:wrote|writes|escreveu) ?:")
_POSTSCRIPT = re.compile(r"(?:p\.? ?s|obs|em tempo)[.:]", re.IGNORECASE)
_STATES = re.compile(r"\b(?:é|são|será|foi|está|fica|vai|custa|is|are|was|will|costs)\b|[$€%]")
_SENTENCE = re.compile(r"(?:\b[a-zà-ÿ]{2,}\b.*?){3}[.!?:]$")


@dataclass(frozen=True)
class Line:
    text: str
    marked: Voice = "own"  # by the mail program: a leading ">", or an element of the HTML


@dataclass(frozen=True)
class Run:
    """Consecutive lines of one voice."""

    voice: Voice
    lines: range
    origin: Attribution | None = None


def runs_of(lines: Sequence[Line]) -> Iterator[Run]:
    voices = list(_quotations(lines))
    own = [n for n, (voice, _) in enumerate(voices) if voice == "own" and lines[n].text.strip()]
    for index in _signature([lines[n].text for n in own]):
        voices[own[index]] = ("signature", None)
    for number in range(1, len(lines)):
        if not lines[number].text.strip():
            voices[number] = voices[number - 1]
    start = 0
    for (voice, origin), group in groupby(voices):
        end = start + len(list(group))
        yield Run(voice, range(start, end), origin)
        start = end


def _quotations(lines: Sequence[Line]) -> Iterator[tuple[Voice, Attribution | None]]:
    texts = [line.text.strip() for line in lines]
    origin, to_the_end, number = None, False, 0
    while number < len(lines):
        if found := attribution_at(texts, number) or _bare_attribution(lines, number):
            after = number + found.length
            following = next((lines[n] for n in range(after, len(lines)) if texts[n]), None)
            # Where the quoted lines carry no mark, nothing tells where they end.
            marked = any(line and line.marked == "quoted" for line in (lines[number], following))
            origin, to_the_end, number = found, to_the_end or not marked, after
            for _ in range(found.length):
                yield "header", origin
            continue
        voice = "quoted" if to_the_end else lines[number].marked
        yield voice, origin if voice == "quoted" else None
        number += 1


def _bare_attribution(lines: Sequence[Line], number: int) -> Attribution | None:
    """Reads "Ana Reis wrote:", which counts only just above marked lines."""
    named = _NAME_WROTE.fullmatch(lines[number].text.strip())
    below = [line for line in lines[number + 1 : number + 3] if line.text.strip()]
    return Attribution(1, named[1]) if named and below and below[0].marked == "quoted" else None


def _signature(texts: list[str]) -> set[int]:
    """Returns the indexes of signature and disclaimer lines. "Thanks," before a sentence is no signature."""
    stripped = [text.strip() for text in texts]
    end = len(texts)
    for number in range(max(end - 2 * _LONGEST_SIGNATURE, 1), end):
        if _opens_disclaimer(stripped, number):
            end = number
            break
    found = set(range(end, len(texts))) | {n for n, text in enumerate(stripped) if _DEVICE.fullmatch(text)}
    end = next((n for n in range(1, end) if _POSTSCRIPT.match(stripped[n])), end)
    for number in range(max(end - _LONGEST_SIGNATURE, 0), end):
        closes = number > 0 and (stripped[number] == "--" or _FAREWELL.fullmatch(stripped[number]))
        if texts[number] == "-- " or (closes and all(map(_is_contact, stripped[number + 1 : end]))):
            return found | set(range(number, end))
    return found


def _opens_disclaimer(texts: list[str], number: int) -> bool:
    opening = re.search(r"\b(?:this|est[ae]|ess[ae]) (?:e-?mail|message|mensagem)", texts[number][:100], re.I)
    return bool(opening and _DISCLAIMER.match(" ".join(texts[number : number + 5])[:1000]))


def _is_contact(text: str) -> bool:
    return len(text) <= _LONGEST_SIGNATURE_LINE and not (_SENTENCE.search(text) or _STATES.search(text))
