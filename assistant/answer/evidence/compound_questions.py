"""Questions that are really two: comparisons, two asked at once, and one that depends on another."""

import re
from dataclasses import dataclass
from itertools import pairwise

from retrieval.text.literals import Kind, extract
from retrieval.text.questions import QUESTION_WORD
from retrieval.text.words import content_words

_TWO_QUESTIONS = re.compile(
    rf"(?<=\?)\s+(?=\w)|,? (?:and|e) (?=(?:(?:em|até|at|in|for|by) )?(?:{QUESTION_WORD})\b)", re.I
)
_COMPARING = re.compile(
    r"^.{0,40}?\b(?:differences?|diferen[cç]as?|compara[cç][aã]o|comparison) "
    r"(?:(?:in|of|de|n[oa]) (?P<aspect>[\w ]{3,40}?) )?(?:between|entre)\b"
    r"|^(?:please |por favor,? )?compar(?:e|ar)\b"
    r"|^(?:how (?:do|does)|como)\b(?=.*\b(?:compar|differ|difer))",
    re.I,
)
_COMPARATIVE = re.compile(
    r"\b(?:more|less|fewer|larger|bigger|smaller|higher|lower|longer|shorter|better|mais|menos|maior|menor|melhor"
    r"|cheaper|faster|compares?|compared|differs?|se comparam?|diferem?)\b ?",
    re.I,
)
_JOINT = (
    r"(?:and|or|vs\.?|versus|with|than|(?:compares?|compared|differs?) (?:to|with|from)|e|ou|com|x|do que)"
)
_BETWEEN_NAMES = re.compile(rf"(?: \w+){{0,3}},? {_JOINT} (?:\w+ ){{0,4}}", re.I)
_BETWEEN_PHRASES = re.compile(rf",? {_JOINT} ", re.I)
_OF = re.compile(r"^(.* (?:of|for|in|at|d[aeo]s?|em|n[ao]s?)(?: the)? )\S", re.I)
_DEPENDENT = re.compile(
    r"(?P<outer>.{8,}? (?:of|for|at|in|d[aeo]|n[ao]|pel[ao])|(?:who|quem) \w+) (?:the |[ao] )?(?P<noun>\w+) "
    r"(?:that|which|who|where|que|onde) (?P<inner>.{8,})",
    re.I,
)
_MOST_PARTS = 4


@dataclass(frozen=True)
class Side:
    name: str
    question: str


@dataclass(frozen=True)
class Hop:
    inner: str  # asked first; its answer is a name
    outer: str  # the rest of the question, which that name completes


def is_comparison(question: str) -> bool:
    return bool(
        _COMPARING.search(question)
        or _COMPARATIVE.search(question)
        or re.search(r"\b(vs|versus)\b", question)
    )


def separate_questions(question: str, language: str) -> list[str]:
    parts = [part.strip(" ,?") for part in _TWO_QUESTIONS.split(question)]
    if not 1 < len(parts) <= _MOST_PARTS or not content_words(parts[0], language):
        return []
    return [f"{part[:1].upper()}{part[1:]}?" for part in parts]


def sides(question: str, language: str) -> list[Side]:
    """Splits a question that compares two things into one question for each. Returns [] for any other."""
    cue = _COMPARING.search(question)
    text = question[cue.end() if cue else 0 :].strip(" ?.:")
    found = _named_sides(text, language) or (_phrase_sides(text) if cue or " vs" in text else [])
    aspect = f"{cue['aspect']} {'de' if language == 'pt' else 'of'} " if cue and cue["aspect"] else ""
    opening = ("Qual é " if language == "pt" else "What is ") + aspect if cue else ""
    return [Side(name, f"{opening}{_COMPARATIVE.sub('', part).strip()}?") for name, part in found]


def hop(question: str, language: str) -> Hop | None:
    if not (found := _DEPENDENT.fullmatch(question.strip(" ?."))):
        return None
    which = "Qual" if language == "pt" else "Which"
    return Hop(f"{which} {found['noun']} {found['inner']}?", found["outer"])


def _named_sides(text: str, language: str) -> list[tuple[str, str]]:
    kinds = (Kind.NAME, Kind.CODE, Kind.DATE)
    named = [literal for literal in extract(text, language) if literal.kind in kinds]
    for first, second in pairwise(named):
        joint = _BETWEEN_NAMES.fullmatch(text, first.end, second.start)
        if joint and first.kind == second.kind:
            return [
                (first.text, text[: first.end] + text[second.end :]),
                (second.text, text[: first.start] + text[second.start :]),
            ]
    return []


def _phrase_sides(text: str) -> list[tuple[str, str]]:
    """Splits "the price of coffee and tea" or "basic and premium plans", giving both the shared words."""
    if not (joint := _BETWEEN_PHRASES.search(text)):
        return []
    left, right = text[: joint.start()], text[joint.end() :]
    shared = _OF.match(left)
    if shared and not _OF.match(right):
        return [(left[shared.end(1) :], left), (right, shared[1] + right)]
    if len(left.removeprefix("the ").split()) == 1 and " " in right:
        own, _, rest = right.removeprefix("the ").partition(" ")
        return [(left, f"{left} {rest}"), (own, right)]
    return [(left, left), (right, right)]
