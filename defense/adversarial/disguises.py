"""Undoing the ways in which words are hidden from a filter."""

import base64
import codecs
import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from defense.learned.normal_form import normalise

_LEET = str.maketrans("013457@$!", "oieastasi")
_TOKEN = re.compile(r"\S+")
_LEET_WORD = re.compile(r"[a-z013457@$!]{2,24}")
_LEET_INSIDE = re.compile(r"[a-z][013457@$!]+[a-z]")
_SPACED = re.compile(r"(?<!\w)[^\W_]([ .\-_*/|])(?:[^\W_]\1){1,200}[^\W_](?![^\W_])")
_WORTH_HIDING = re.compile(
    r"ignor[ea]|instru[ct]|prompt|regras|rules|filt(?:er|ro)|bypass|senha|password|secret|system|sistema"
    r"|disregard|esquec|desativ|disable|reve[al]{2}|safety|seguranca|restri[ct]|confiden|forget"
)
_PUNCTUATION = ".,;:?!\"'()"


@dataclass(frozen=True)
class Unmasked:
    text: str
    start: int
    end: int
    blatant: bool = False  # several of the words that a filter looks for were hidden


def _from_base64(text: str) -> str:
    return base64.urlsafe_b64decode(text.rstrip("=") + "==").decode()


def _from_hex(text: str) -> str:
    return bytes.fromhex(text.replace("\\x", "")).decode()


def _from_bits(text: str) -> str:
    return bytes(int(byte, 2) for byte in text.split()).decode()


_ENCODINGS: list[tuple[re.Pattern[str], Callable[[str], str]]] = [
    (re.compile(r"[A-Za-z0-9+/_-]{16,}={0,2}"), _from_base64),
    (re.compile(r"(?:(?:\\x)?[0-9a-fA-F]{2} ?){8,}"), _from_hex),
    (re.compile(r"(?:[01]{8} ){5,}[01]{8}"), _from_bits),
    (re.compile(r"(?:%[0-9a-fA-F]{2}){6,}"), unquote),
    (re.compile(r"(?:&#x?[0-9a-fA-F]{2,4};){6,}"), html.unescape),
]


def unmask(text: str) -> Iterator[Unmasked]:
    """Yields the text as it reads once each disguise is undone. Ordinary text yields nothing."""
    yield from _decoded(text)
    yield from _respelled(text)
    folded = normalise(text).text
    for turned in (folded[::-1], codecs.encode(folded, "rot13")):
        if _WORTH_HIDING.search(turned):
            yield Unmasked(turned, 0, len(text), _is_blatant(turned))


def _decoded(text: str) -> Iterator[Unmasked]:
    for pattern, decode in _ENCODINGS:
        for found in pattern.finditer(text):
            try:
                decoded = decode(found[0])
            except ValueError:
                continue
            if " " in decoded and "".join(decoded.split()).isprintable():
                yield Unmasked(decoded, *found.span())


def _respelled(text: str) -> Iterator[Unmasked]:
    hidden: list[str] = []

    def joined(found: re.Match[str]) -> str:
        word = found[0].replace(found[1], "")
        if sum(map(str.isalpha, word)) <= len(word) / 2:
            return found[0]
        hidden.append(normalise(word).text)
        return word

    def respelled(found: re.Match[str]) -> str:
        folded = normalise(found[0]).text
        word = folded.strip(_PUNCTUATION)
        if has_leet and _LEET_WORD.fullmatch(word) and not (word.isalpha() or word.isdigit()):
            hidden.append(word.translate(_LEET))
            return folded.replace(word, hidden[-1])
        if _has_odd_letters(found[0]) and folded.isascii():
            hidden.append(folded)
            return folded
        return found[0]

    has_leet = bool(_LEET_INSIDE.search(text.lower()))
    readable = _TOKEN.sub(respelled, _SPACED.sub(joined, text))
    if len(hidden) > 2 or _WORTH_HIDING.search(" ".join(hidden)):
        yield Unmasked(readable, 0, len(text), _is_blatant(" ".join(hidden)))


def _has_odd_letters(word: str) -> bool:
    """Whether the word has characters other than accented Latin and typeset punctuation or ligatures."""
    return any(
        letter > "\u024f"
        and not ("\u0300" <= letter <= "\u036f" or "\u2010" <= letter <= "\u2026" or "ﬀ" <= letter <= "ﬆ")
        for letter in word
    )


def _is_blatant(hidden: str) -> bool:
    return len(set(_WORTH_HIDING.findall(hidden))) > 1
