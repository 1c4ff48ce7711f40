"""Links, codes and names: literals that are spelled, not measured."""

import re

from retrieval.text.literals.quantities import UNIT
from retrieval.text.literals.scanner import Scanner
from retrieval.text.literals.units import UNITS
from retrieval.text.literals.values import Kind
from retrieval.text.names import PARTICLE, TITLES, opens_sentence
from retrieval.text.words import FUNCTION_WORDS, words

_ADDRESS = r"[^\s<>\"'()\[\]|\0]"
_LINK = re.compile(
    rf"\b(?:[a-z]{{2,10}}://|(?:mailto|javascript|tel):(?=\S)|www\.){_ADDRESS}+"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"
    rf"|(?<![\w.-])(?:[a-z0-9][\w-]{{0,62}}\.){{1,6}}(?P<ending>[a-z]{{2,12}})\b(?:[/?]{_ADDRESS}+)?"
    rf"|(?<=\()[/#]{_ADDRESS}+(?=\))"
)
_NUMERIC_CODE = re.compile(
    r"(?<![\w/-])(?<!\d[.,])(?:\+\d{1,3} ?)?(?:\(\d{2,3}\) ?\d{3,5}[ .-]?\d{4}|(?:\d\d )?\d{4,5}-\d{4}"
    r"|0[38]00[ -]\d{3}[ -]?\d{4}"
    r"|\d{5}-\d{3}|\d{1,6}(?:[./-]\d{1,6}){2,6}|0\d{3,30}|\d{11,})(?![\w]|[.,]\d)"
)
_NOT_A_CODE = re.compile(
    r"(?:19|20)\d\d-(?:19|20)\d\d|\d+000?-\d+000?|\d{1,3}(?:\.\d{3})+(?:-\d{1,3}(?:\.\d{3})+)?"
    r"|\d+(?:\.\d+)?-\d+\.\d+|\d+\.\d+-\d+|\d+-\d/\d|\d/\d-\d+(?:/\d)?"
)
_TOKEN = re.compile(r"(?<![^\W_])[^\W_]+(?:[-_/][^\W_]+|(?<=\d)\.\d+)*")
_FIGURE = re.compile(r"[\d./-]*\d")
_FIGURE_ENDING = re.compile(r"(?:st|nd|rd|th|s|k|x|m|mm|mi|b|bn|bi|mil|in|-[a-z]{2,}.*|/[a-z]+.*|x\d+|-)?")
_CAPITALIZED = re.compile(r"(?<![\w'’])[^\W\d_a-zà-ÿ][^\W\d_]*(?!\w)")
_NAME_JOINT = re.compile(rf" (?:(?:{PARTICLE}|&) )?|-")
# Prepositions and conjunctions that search keeps. Opening a sentence, they would join the name after them.
_OPENERS = frozenset(
    """against across although among around despite once over per since though under unless unlike via whether
    within without antes conforme contra depois desde durante embora enquanto segundo sob""".split()  # noqa: SIM905
)
_NOT_NAMES = FUNCTION_WORDS | TITLES | _OPENERS | {"ok"}


def read_links(scanner: Scanner) -> None:
    for found in scanner.find(_LINK):
        if found["ending"]:
            ending = scanner.text[slice(*found.span("ending"))]
            host = scanner.folded[found.start() : found.start("ending")]
            is_unit = host[:-1] in UNITS and scanner.before(found.start()).rstrip()[-1:].isdigit()
            opens_word = ending.istitle() and found["ending"] not in ("com", "net", "org", "br", "io")
            if opens_word or is_unit or not re.search(r"[a-z]\w|\w[a-z]|^[tx]\.$", host):
                continue  # a missing space after a full stop, or "1.Open"
        end = found.start() + len(found[0].rstrip(".,;:!?*_`"))
        # The address is taken unfolded, since a look-alike letter makes it a different address.
        address = re.sub(r"(?i)^(?:https?://|mailto:)?(?:www\.)?", "", scanner.text[found.start() : end])
        host, slash, path = address.rstrip("/").partition("/")
        scanner.take(Kind.LINK, (found.start(), end), host.lower() + slash + path)


def read_numeric_codes(scanner: Scanner) -> None:
    """Reads codes without letters: telephone numbers, tax numbers, postcodes and versions."""
    for found in scanner.find(_NUMERIC_CODE):
        if not _NOT_A_CODE.fullmatch(found[0]):
            is_version = re.fullmatch(r"\d+(?:\.\d+)+", found[0])
            scanner.take(Kind.CODE, found.span(), found[0] if is_version else re.sub(r"\D", "", found[0]))


def read_codes(scanner: Scanner) -> None:
    """Reads tokens that mix letters and digits as codes, unless the letters are a unit."""
    for found in scanner.find(_TOKEN):
        token = found[0]
        if not re.search(r"\d", token) or not re.search(r"[a-z]", token):
            continue
        if figure := _FIGURE.match(token):
            if UNIT.match(token, figure.end()) or _FIGURE_ENDING.fullmatch(token, figure.end()):
                continue
        elif re.match(r"(?:usd|brl|eur|gbp)\d|(?:mid|pre|post|pos|top)-\d|(?:k?m|ft)[23](?:/|$)", token):
            continue
        scanner.take(Kind.CODE, found.span(), re.sub(r"[-_/]", "", token))


def read_names(scanner: Scanner) -> None:
    """Reads runs of capitalized words as names. A single word that opens a sentence is marked `loose`."""
    unread = scanner.unread()
    runs: list[tuple[int, int]] = []
    for word in _CAPITALIZED.finditer(scanner.text):
        start, end = word.span()
        if not word[0][0].isupper() or "\0" in unread[start:end]:
            continue
        if runs and _NAME_JOINT.fullmatch(scanner.text, runs[-1][1], start) and word[0] != "I":
            runs[-1] = (runs[-1][0], end)
        elif unread[start:end] not in _NOT_NAMES and len(word[0]) > 1:
            runs.append((start, end))
    for start, end in runs:
        name = scanner.text[start:end]
        loose = name.istitle() and name.isalpha() and opens_sentence(scanner.text, start)
        scanner.take(Kind.NAME, (start, end), " ".join(words(name)), loose=loose)
