"""Words as search compares them: without case or accents, and stemmed in their language."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

STOP_WORDS = {
    "en": frozenset(
        """a about above after again all also am an and any are as at be because been before being below
        between both but by can could did do does doing during each for from had has have having he her here
        hers him his how i if in into is it its itself many me much my no nor not of on or our ours s she
        should so some such t than that the their theirs them then there these they this those through to too
        until very was we were what when where which while who whom whose why will with would you
        your""".split()  # noqa: SIM905
    ),
    "pt": frozenset(
        """a ao aos apos aquela aquelas aquele aqueles aquilo as ate com como cuja cujo da das de dela delas
        dele deles dessa desse desta deste do dos e ela elas ele eles em entre era eram essa essas esse esses
        esta estao estas este estes eu foi foram ha isso isto ja lhe lhes mais mas me meu meus minha minhas na
        nao nas nem nessa nesse nesta neste no nos nossa nossas nosso nossos num numa o onde os ou para pela
        pelas pelo pelos por porque pra qual quais quando quanta quantas quanto quantos que quem sao se sem
        sendo ser sera serao seu seus sido sobre sua suas tambem te tem ter teve tinha um uma umas uns
        voce""".split()  # noqa: SIM905
    ),
}

FUNCTION_WORDS = STOP_WORDS["en"] | STOP_WORDS["pt"]

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")
# The stemmer knows these endings only with their accents, so folding has to be undone for them.
_ACCENTED_ENDINGS = (
    ("coes", "ção"),
    ("cao", "ção"),
    ("oes", "ão"),
    ("ao", "ão"),
    ("encias", "ência"),
    ("encia", "ência"),
    ("ancias", "ância"),
    ("ancia", "ância"),
    ("aveis", "ável"),
    ("avel", "ável"),
    ("iveis", "ível"),
    ("ivel", "ível"),
    ("eis", "el"),
    ("ais", "al"),
    ("ns", "m"),
)
_STEMMERS = {"en": Stemmer.Stemmer("english"), "pt": Stemmer.Stemmer("portuguese")}
_STEMMER_LOCK = threading.Lock()  # a stemmer keeps state between calls


def fold(text: str) -> str:
    """Returns the text in lower case and without accents. Its length may change."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def content_words(text: str, language: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS[language]]


@lru_cache(maxsize=100_000)
def stem(word: str, language: str) -> str:
    """The stem of a folded word."""
    if language == "pt":
        for ending, accented in _ACCENTED_ENDINGS:
            if word.endswith(ending) and len(word) > len(ending) + 1:
                word = word.removesuffix(ending) + accented
                break
    with _STEMMER_LOCK:
        return fold(_STEMMERS[language].stemWord(word))


def stems(text: str, language: str) -> list[str]:
    return [stem(word, language) for word in content_words(text, language)]


def shortened(text: str, length: int) -> str:
    """Truncates with an ellipsis, never inside a number or address: masking would miss the part left."""
    if len(text) <= length:
        return text
    kept = text[:length].split(" ")
    if re.search(r"[\d@]", text[length - len(kept[-1]) :].partition(" ")[0]):
        kept.pop()
        while kept and any(map(str.isdigit, kept[-1])):
            kept.pop()
    return " ".join(kept) + "…"
