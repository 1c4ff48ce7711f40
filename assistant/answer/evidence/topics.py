"""Questions that ask for an overview: "summarize X", "how does X work" and a bare topic."""

import re

from retrieval.text.questions import QUESTION_WORD
from retrieval.text.words import fold

_LONGEST_BARE_TOPIC = 4  # words
_ASKS_FOR_OUTLINE = re.compile(
    r"^(?:(?:can|could) you |pode |me |give me |me de |faca |quero )*(?:an? |um |uma )?"
    r"(?:quick |short |breve )?"
    r"(?:summari[sz]e|sum up|summary|overview|tl;?dr|explain|resum[ao]|resume (?:a|o|as|os)"
    r"|resumir|visao geral|explica|explique)\b(?P<named>.*)"
    r"|^how (?:do|does) (?!(?:i|we|you) )(?P<working>.+) work(?: here)?$"
    r"|^(?P<summed>.+?),? (?:summary|overview|in short|resumo|como funcionam?)$"
    r"|^como (?:e que )?funcionam? (?P<funciona>.+)"
)
_ASKS_SOMETHING = re.compile(
    rf"{QUESTION_WORD}|\b(?:can|is|are|do|does|i|my|qt[oa]s?|que|posso|pode|tem|tenho|meu|minha)\b"
)


def topic_to_outline(question: str) -> str | None:
    """The X of "summarize X", without accents. It is None if the question asks for no such thing."""
    found = _ASKS_FOR_OUTLINE.match(fold(question).strip(" ?.!"))
    # "Who writes the summary" ends in "summary", but does not ask for one.
    if not found or (found["summed"] and _ASKS_SOMETHING.search(found["summed"])):
        return None
    return found[found.lastgroup or 0]


def is_bare_topic(question: str) -> bool:
    return len(question.split()) <= _LONGEST_BARE_TOPIC and not _ASKS_SOMETHING.search(fold(question))
