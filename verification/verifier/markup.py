"""Citation marks and Markdown, which are not part of what a sentence says."""

import re
import unicodedata

SOURCE_WORD = r"(?:sources?|passages?|documents?|fontes?|trechos?|documentos?|passage(?:m|ns))"
_NUMBERS = rf"\d{{1,3}}(?: ?(?:,|;|-|–|&|, and|and|e) ?(?:{SOURCE_WORD} )?\d{{1,3}}){{0,20}}"
_MARK = re.compile(
    rf"[\[【]\^?(?:{SOURCE_WORD}:? )?{_NUMBERS}[\]】]|\((?:see |ver )?{SOURCE_WORD}:? {_NUMBERS}\)",
    re.IGNORECASE,
)
_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\(")
_EMPHASIS = re.compile(r"\*{2,}|`+|__+|(?<![\w*])[*_](?=\w)|(?<=[\w.:])[*_](?![\w*])")
_MAY_BE_MARKUP = re.compile(r"[\[【(*`_]")  # much quicker than looking for each kind
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[.,;:!?](?: |$))")
_QUOTES = re.compile("[\"'“”‘’«»]")


def cited_numbers(text: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for mark in _MARK.findall(text):
        for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", mark):
            numbers += range(int(first), max(int(first), int(last or 0)) + 1)
    return tuple(dict.fromkeys(numbers))


def blank_marks(text: str) -> str:
    """Replaces citation marks with spaces, so that offsets stay valid."""
    return _MARK.sub(lambda mark: " " * len(mark[0]), text)


def without_marks(text: str) -> str:
    while _MARK.search(text):  # removing "[2]" from "[1[2]]" leaves another
        *pieces, last = _MARK.split(text)
        text = "".join(piece.rstrip(" ") for piece in pieces) + last
    return text


def plain(text: str) -> str:
    """Strips Markdown and citation marks. A link keeps its address, which has to be checked too."""
    if not text.isascii():
        unseen = {ord(char): None for char in set(text) if unicodedata.category(char) == "Cf"}
        text = unicodedata.normalize("NFC", text.translate(unseen) if unseen else text)
    if _MAY_BE_MARKUP.search(text):
        text = _EMPHASIS.sub("", _LINK.sub(r"\1 (", blank_marks(text)))
    return _SPACE_BEFORE_PUNCTUATION.sub("", " ".join(text.split()))


def wording(text: str) -> str:
    """Returns a key that is equal for texts with the same wording. Signs and question marks count."""
    return _QUOTES.sub("", plain(text)).casefold().strip(" |").rstrip(" .;,!")
