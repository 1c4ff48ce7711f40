"""What partial access hides: figures, email addresses and people's names."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import cache
from pathlib import Path

from retrieval.text.literals.numbers import CARDINALS, FRACTIONS, ORDINALS, SCALES
from retrieval.text.words import FUNCTION_WORDS, STOP_WORDS, fold, words

Span = tuple[int, int]
COMMON_WORDS = Path(__file__).with_name("common_words.txt")  # `bin/common_words.py` makes it
_COMMON_ENDING = re.compile(r"\w{3}(?:aç(?:ão|ões)|(?:[ae]mento|idade|agem|ência|ári[oa]|tion|ment)s?)$")
_OPENS_SENTENCE = re.compile(r"(?:[\n.!?;|>•]|\n[-*]|\d\))[\s\"“(]*$")

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f])+"
_WORD = re.compile(_LETTERS)
_TOKEN = re.compile(rf"{_LETTERS}(?:[-./,:_]{_LETTERS})*")
_UNSPACED = re.compile(r"[^\s<>()\[\],;]+")
# More often an article, a preposition or a weekday: these are figures only beside a unit or a figure.
_DOUBTFUL = frozenset(
    {"um", "uma", "a", "an", "meio", "meia", "segundo", "segunda", "quarter", "bi", "mi", "tri"}
)
_NUMBER_WORDS = (
    frozenset(
        """hundreds thousands trillions dozens tens half twice double triple thirteenth fourteenth fifteenth
        sixteenth seventeenth eighteenth nineteenth twentieth thirtieth hundredth milhar milhares dezena
        dezenas centena centenas dezanove cincoenta hum metade dobro triplo vigesimo vigesima trigesimo
        trigesima centesimo""".split()  # noqa: SIM905
    ).union(CARDINALS, ORDINALS, SCALES, FRACTIONS)
    - _DOUBTFUL
)
_UNITS = frozenset(
    """por ponto real dolar euro centavo salario minuto hora dia semana quinzena mes bimestre
    trimestre semestre ano vez parcela quilo tonelada litro metro quilometro unidade""".split()  # noqa: SIM905
)
_WITHIN_A_NUMBER = re.compile(r" (?:(?:and|e|point|v[ií]rgula) )?", re.IGNORECASE)


def figures(text: str) -> list[Span]:
    """Returns the spans of numbers in words, and of whole tokens that have a digit, such as codes."""
    tokens = list(_TOKEN.finditer(text))
    folded = [fold(token[0]) for token in tokens]
    sure = [_is_figure(token) for token in folded]
    spans: list[Span] = []
    for place, token in enumerate(tokens):
        before_figure = any(sure[place + 1 : place + 2])
        goes_on = bool(spans) and bool(_WITHIN_A_NUMBER.fullmatch(text, spans[-1][1], token.start()))
        if folded[place] in ("a", "an"):
            is_figure = before_figure and folded[place + 1].isalpha()  # as in "a million"
        else:
            beside = before_figure or goes_on or not _UNITS.isdisjoint(folded[place + 1 : place + 2])
            is_figure = sure[place] or (folded[place] in _DOUBTFUL and beside)
        if is_figure:
            spans.append((spans.pop()[0] if goes_on else token.start(), token.end()))
    return spans


def _is_figure(token: str) -> bool:
    in_words = not token.endswith("-feira") and not _NUMBER_WORDS.isdisjoint(words(token))
    return in_words or any(map(str.isnumeric, token))


def addresses(text: str) -> Iterator[Span]:
    for found in _UNSPACED.finditer(text):
        if "@" in found[0]:
            yield found.start(), found.start() + len(found[0].rstrip(".!?:"))


def name_words(names: Iterable[str]) -> frozenset[str]:
    found = {word for name in names for word in words(name) if len(word) > 1}
    return frozenset(found - STOP_WORDS["pt"])


def people(known: Set[str], text: str) -> Iterator[Span]:
    """Yields the span of each word in `known` that is capitalized or is next to another such word."""
    found = [word for word in _WORD.finditer(text) if fold(word[0]) not in STOP_WORDS["pt"]]
    named = [False, *(fold(word[0]) in known for word in found), False]
    for place, word in enumerate(found, 1):
        if named[place] and (word[0][0].isupper() or named[place - 1] or named[place + 1]):
            yield word.span()


def other_names(text: str) -> Iterator[Span]:
    """Yields the spans of capitalized words that may be unlisted names. Places and products match too."""
    for line in re.finditer(r".+", text):
        found = [word for word in _WORD.finditer(line[0]) if not _is_function_word(word[0])]
        is_prose = any(word[0].islower() for word in found)
        capitalized = [word for word in found if word[0][0].isupper()]
        rare = [word for word in capitalized if not _is_common(word[0]) and not _is_initials(word[0])]
        starts, ends = {word.start() for word in rare}, {word.end() for word in rare}
        for word in capitalized:
            is_in_a_name = word.start() in starts or word.end() + 1 in starts or word.start() - 1 in ends
            opens = _OPENS_SENTENCE.search(line[0][max(word.start() - 6, 0) : word.start()].rjust(6, "\n"))
            # "Hope" and "Chase" are common words, but not with a capital inside a sentence.
            if is_in_a_name or (is_prose and not opens and not _is_initials(word[0])):
                yield line.start() + word.start(), line.start() + word.end()


def _is_initials(word: str) -> bool:
    return word.isupper() and len(word) <= 3


def _is_function_word(word: str) -> bool:
    return len(word) < 2 or not word.isalpha() or fold(word) in FUNCTION_WORDS


def _is_common(word: str) -> bool:
    lower = word.lower()
    return bool(_COMMON_ENDING.search(lower)) or not _common_words().isdisjoint(
        [lower, lower.removesuffix("s")]
    )


@cache
def _common_words() -> frozenset[str]:
    return frozenset(COMMON_WORDS.read_text("utf-8").split())
