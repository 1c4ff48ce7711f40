"""Sentence boundaries in Portuguese and English."""

import re

import sentencex

_ABBREVIATION = re.compile(
    r"(?:\b(?:n|nº|núm|art|arts|inc|cf|pág|págs|p|pp|fl|fls|cap|sr|sra|srta|dr|dra|prof|profa|eng|av|tel|aprox"
    r"|ex|ref|obs|mr|mrs|ms|st|vs|fig|approx|dept|e\.g|i\.e)|(?-i:(?<![°º])(?<![°º] )\b[A-Z]))\.$",
    re.IGNORECASE,
)
# These end a sentence as often as not, but never when a figure follows.
_BEFORE_FIGURE = re.compile(
    r"\b(?:no|nos|jan|feb|fev|mar|apr|abr|jun|jul|aug|ago|sep|sept|set|oct|out|nov|dec|dez)\.$", re.IGNORECASE
)
_LIST_NUMBER = re.compile(r"(?:\d{1,3}(?:\.\d{1,3})*|[a-z])[.)]")


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, without the white space around it."""
    spans: list[tuple[int, int]] = []
    for boundary in sentencex.get_sentence_boundaries(language, text):
        piece = text[boundary["start_index"] : boundary["end_index"]]
        if not piece.strip():
            continue
        start = boundary["start_index"] + len(piece) - len(piece.lstrip())
        end = start + len(piece.strip())
        if spans and _continues(text, spans[-1], start):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _continues(text: str, previous: tuple[int, int], start: int) -> bool:
    """Whether the splitter cut after an abbreviation or a list's number."""
    if text.count("\n", previous[1], start) > 1:
        return False
    tail, first = text[max(previous[0], previous[1] - 12) : previous[1]], text[start]
    if _ABBREVIATION.search(tail) or (first.isdigit() and _BEFORE_FIGURE.search(tail)):
        return True
    if _LIST_NUMBER.fullmatch(text, *previous):
        return True
    # Lower case continues a sentence only after an abbreviation ("Acme Ltda. foi paga"), unlike in a chat.
    last_word = tail.split()[-1]
    abbreviated = last_word.endswith(".") and (last_word[0].isupper() or last_word == "etc.")
    return first in ",;)" or (abbreviated and first.islower() and "\n" not in text[previous[1] : start])
