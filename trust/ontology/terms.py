"""The acronyms and names of a text: the words that an organization should have defined."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from retrieval.text.literals.dates import FULL_MONTHS, WEEKDAYS
from retrieval.text.names import OF, TITLES
from retrieval.text.words import FUNCTION_WORDS, fold

_CAPITALIZED = r"[A-ZÀ-Ý][a-zß-ÿ]\w{0,30}"
_TERM = re.compile(
    r"(?<![\w@./])(?:(?P<acronym>[A-Z][A-Z&]{0,6}[A-Z])s?(?![\w$]|-\d)"
    rf"|(?:{_CAPITALIZED}|[a-z]{{1,3}}[A-Z][a-z]{{2,20}})"
    rf"(?: (?:{OF} )?{_CAPITALIZED}){{0,4}}(?![\w@]))"
)
_ROMAN = re.compile(r"X{0,3}(?:IX|IV|V?I{0,3})")
_OPENS = re.compile(r"(?:^|[:;\"“(\n–—|])\W*$")
_EVERYDAY = (
    frozenset(["usd", "brl", "eur", "gbp", "ok", "am", "pm", "utc", "gmt", "english", "portuguese"]).union(
        TITLES, FULL_MONTHS, WEEKDAYS, FUNCTION_WORDS
    )
    - {"it"}  # also a department
)


@dataclass(frozen=True)
class Candidate:
    text: str
    is_acronym: bool


def candidates(sentence: str) -> Iterator[Candidate]:
    shouted = sum(map(str.isupper, sentence)) > sum(map(str.islower, sentence))
    for found in _TERM.finditer(sentence):
        if acronym := found["acronym"]:
            if not (shouted or _ROMAN.fullmatch(acronym) or fold(acronym) in _EVERYDAY):
                yield Candidate(acronym, True)
            continue
        name = found[0].split()
        # A sentence's first word has a capital anyway, and a label before a colon is seldom a name.
        if name[0].istitle() and _OPENS.search(sentence[max(found.start() - 8, 0) : found.start()]):
            name = name if len(name) > 1 and name[1].istitle() else name[1:]
        while name and fold(name[0]) in _EVERYDAY:
            name = name[1:]
        if name and not sentence.startswith(":", found.end()):
            yield Candidate(" ".join(name), False)


def is_spelled_out(acronym: str, text: str) -> bool:
    return f"({acronym})" in text or f"({acronym}s)" in text or f"{acronym} (" in text
