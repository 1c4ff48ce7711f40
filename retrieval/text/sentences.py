"""Sentence boundaries in Portuguese and English."""

import re

import sentencex

from retrieval.text.words import FUNCTION_WORDS, fold

_ABBREVIATION = re.compile(
    r"(?:\b(?:n|nº|núm|art|arts|inc|cf|pág|págs|p|pp|fl|fls|cap|sr|sra|srta|dr|dra|prof|profa|eng|av|tel|aprox"
    r"|ex|ref|obs|mr|mrs|ms|st|mt|sto|sta|vs|fig|approx|dept|e\.g|i\.e)|(?-i:(?<![°º])(?<![°º] )\b[A-Z]))\.$",
    re.IGNORECASE,
)
# These end a sentence as often as not, but never when a figure follows.
_BEFORE_FIGURE = re.compile(
    r"\b(?:no|nos|jan|feb|fev|mar|apr|abr|jun|jul|aug|ago|sep|sept|set|oct|out|nov|dec|dez)\.$", re.IGNORECASE
)
_GOES_ON = re.compile(r"\b[ap]\.m\.\0 [A-Z]{1,3}[TC]\b|\b(?:Jr|Inc|Ltda?|Co)\.\0 \(")  # "9 a.m. PT"
_LIST_NUMBER = re.compile(r"(?:\d{1,3}(?:\.\d{1,3})*|[a-z])[.)]")
_ENCLOSED = re.compile(
    r"`[^`\n]{1,200}`|\([^()]{1,200}\)|\[[^\[\]]{1,200}\]|“[^“”]{1,200}”|«[^«»]{1,200}»"
    r"|(?<!\w)\"(?=\S)[^\"]{1,200}\"(?!\w)|(?<!\w)['‘](?=\w)[^'‘’\n]{1,200}['’](?!\w)"
)
_CLOSERS = "\"'”’»)]`*_"
_WORD = re.compile(r"[*_]{0,3}(\w{0,40})")
_EXCLAIMED_WORD = re.compile(r"(\w+)([!?])[*_]*$")
_EXCLAMATION = re.compile(
    r"\W*(?:hi|hello|hey|dear|thanks?|yes|no|ok|sure|great|good|welcome|congrat\w+|attention|warning"
    r"|oi|ola|obrigad[oa]|valeu|sim|nao|claro|otimo|bom|boa|parabens|atencao)\b(?:,? \w+){0,3}!"
)
_REACH = 200


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, without the white space around it."""
    spans: list[tuple[int, int]] = []
    enclosed = {
        at: found[0][0] for found in _ENCLOSED.finditer(text) for at in range(found.start() + 1, found.end())
    }
    for boundary in sentencex.get_sentence_boundaries(language, text):
        piece = text[boundary["start_index"] : boundary["end_index"]]
        if not piece.strip():
            continue
        start = boundary["start_index"] + len(piece) - len(piece.lstrip())
        end = start + len(piece.strip())
        if spans and _continues(text, spans[-1], start, enclosed.get(start, "")):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _continues(text: str, previous: tuple[int, int], start: int, opener: str) -> bool:
    """Whether the splitter cut a sentence in two. `opener` is the quote or bracket that the cut is in."""
    if text.count("\n", previous[1], start) > 1:
        return False
    before = text[max(previous[0], previous[1] - _REACH) : previous[1]]
    if opener == "`" or (opener and before.rstrip(_CLOSERS).endswith(("?", "!"))):
        return True
    if "\n" not in text[previous[1] : start] and _is_in_name(before, text[previous[1] : start + 45]):
        return True
    return _follows_abbreviation(text, previous, start)


def _is_in_name(before: str, after: str) -> bool:
    """Whether the mark belongs to a name or a title. In doubt it does, since half a sentence misleads."""
    emphasis = len(after) - len(after.lstrip("*_"))  # the cut may be inside "**Yahoo!**"
    before, after = before + after[:emphasis], after[emphasis:]
    word = _WORD.match(after.lstrip())
    following = word[1] if word else ""
    opens_sentence = following.istitle() and fold(following) in FUNCTION_WORDS
    if not following:
        return False
    if not after[0].isspace():  # "os.PathLike", unlike the missing space in "It ended.The next"
        return before[-1] in ".!?" and not (opens_sentence and after[len(following) :].startswith(" "))
    if before[-1] in _CLOSERS and before.rstrip(_CLOSERS).endswith(("?", "!")) and following[0].islower():
        return True
    marked = _EXCLAIMED_WORD.search(before[-40:])
    if not marked or not marked[1][0].isupper() or _EXCLAMATION.fullmatch(fold(before)):
        return False
    return following[0].islower() or (marked[2] == "!" and not marked[1].isupper() and not opens_sentence)


def _follows_abbreviation(text: str, previous: tuple[int, int], start: int) -> bool:
    """Whether the splitter cut after an abbreviation or a list's number."""
    tail, first = text[max(previous[0], previous[1] - 12) : previous[1]], text[start]
    if _ABBREVIATION.search(tail) or (first.isdigit() and _BEFORE_FIGURE.search(tail)):
        return True
    if _LIST_NUMBER.fullmatch(text, *previous) or _GOES_ON.search(f"{tail}\0{text[previous[1] : start + 6]}"):
        return True
    # Lower case continues a sentence only after an abbreviation ("Acme Ltda. foi paga"), unlike in a chat.
    last_word = tail.split()[-1]
    abbreviated = last_word.endswith(".") and (last_word[0].isupper() or last_word == "etc.")
    return first in ",;)" or (abbreviated and first.islower() and "\n" not in text[previous[1] : start])
