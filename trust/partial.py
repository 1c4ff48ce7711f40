"""What partial access hides: figures, email addresses and people's names."""

import re
from collections.abc import Iterable, Iterator, Set

from retrieval.text.words import STOP_WORDS, fold, words
from verification.literals.numbers import CARDINALS, ORDINALS

Span = tuple[int, int]

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f])+"
_WORD = re.compile(_LETTERS)
_TOKEN = re.compile(rf"{_LETTERS}(?:[-./,:_]{_LETTERS})*")
_UNSPACED = re.compile(r"[^\s<>()\[\],;]+")
# More often an article, a preposition or a weekday: these are figures only beside a unit or a figure.
_DOUBTFUL = frozenset(
    {"um", "uma", "a", "an", "meio", "meia", "segundo", "segunda", "quarter", "bi", "mi", "tri"}
)
_NUMBER_WORDS = (
    CARDINALS.keys()
    | ORDINALS.keys()
    | set(
        """hundred hundreds thousand thousands million millions billion billions trillion trillions
        dozen dozens tens half thirds quarters fifths tenths twice double triple thirteenth
        fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth
        hundredth mil milhar milhares milhao milhoes bilhao bilhoes trilhao trilhoes duzia duzias
        dezena dezenas centena centenas dezanove cincoenta hum metade terco tercos quartos quintos
        decimos dobro triplo vigesimo vigesima trigesimo trigesima centesimo""".split()  # noqa: SIM905
    )
) - _DOUBTFUL
_UNITS = frozenset(
    """por ponto real dolar euro centavo salario minuto hora dia semana quinzena mes bimestre
    trimestre semestre ano vez parcela quilo tonelada litro metro quilometro unidade""".split()  # noqa: SIM905
)
_WITHIN_A_NUMBER = re.compile(r" (?:(?:and|e|point|v[ií]rgula) )?", re.IGNORECASE)


def figures(text: str) -> list[Span]:
    """Whatever has a digit, with the code or date around it; and numbers in words."""
    tokens = list(_TOKEN.finditer(text))
    folded = [fold(token[0]) for token in tokens]
    sure = [_is_figure(token) for token in folded]
    spans: list[Span] = []
    for place, token in enumerate(tokens):
        before_figure = any(sure[place + 1 : place + 2])
        goes_on = bool(spans) and bool(_WITHIN_A_NUMBER.fullmatch(text, spans[-1][1], token.start()))
        if folded[place] in ("a", "an"):
            is_figure = before_figure and folded[place + 1].isalpha()  # "a million"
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
    """Any word of a known name that has a capital, or that stands by another such word."""
    found = [word for word in _WORD.finditer(text) if fold(word[0]) not in STOP_WORDS["pt"]]
    named = [False, *(fold(word[0]) in known for word in found), False]
    for place, word in enumerate(found, 1):
        if named[place] and (word[0][0].isupper() or named[place - 1] or named[place + 1]):
            yield word.span()
