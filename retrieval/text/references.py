"""Whether a sentence depends on the one before it for its meaning."""

import re

PRONOUN = r"it|they|he|she|el[ae]s?"
POINTER = rf"{PRONOUN}|its|their|his|her|seus?|suas?|this|these|that|those|isso|isto|es[st][ae]s?"
# An "it" that stands for nothing, as in "it is easy to apply".
EMPTY_IT = re.compile(
    r"\bit (?:(?:\w+ ){1,4}(?:to|that|whether|if)\b|(?:depends|seems|appears)\b"
    r"|takes (?:an? |about|time|\d))",
    re.IGNORECASE,
)
_CONNECTIVE = (
    r"however|additionally|also|furthermore|moreover|in addition|finally|lastly|first(?:ly)?|second(?:ly)?"
    r"|next|then|therefore|thus|so|overall|in summary|in conclusion|in short|for example|on the other hand"
    r"|alternatively|similarly|in contrast|além disso|também|no entanto|porém|contudo|por fim|portanto|assim"
    r"|em resumo|por exemplo|por outro lado"
)
_OPENING_CONNECTIVE = re.compile(rf"(?:{_CONNECTIVE}), ", re.IGNORECASE)
_POINTS_BACK = re.compile(
    rf"\W*(?:[\w ]{{1,25}}, |(?:{_CONNECTIVE}|but|and|mas|então) )?"
    rf"(?:{POINTER}|such|both|the (?:latter|former)|otherwise|(?:after|above|below|in) (?:that|this)"
    r"|[dn]es[st][ae]s?|tal|tais|amb[oa]s|caso contrário|\w+ disso|(?:para|por|com) isso)\b",
    re.IGNORECASE,
)
_REPLIES = re.compile(r"\W*(?:yes\b|sim\b|(?:no|n[ãa]o)[,.])", re.IGNORECASE)
_OPENING = 60  # characters


def points_back(sentence: str) -> bool:
    """Whether it opens with a word that stands for something said earlier."""
    return bool(_POINTS_BACK.match(sentence[:_OPENING])) and not EMPTY_IT.match(without_connective(sentence))


def follows_on(earlier: str, sentence: str) -> bool:
    """Whether a sentence replies to the one before it, completes it or points back to it."""
    return earlier.endswith(("?", ":")) or bool(_REPLIES.match(sentence[:_OPENING])) or points_back(sentence)


def without_connective(sentence: str) -> str:
    found = _OPENING_CONNECTIVE.match(sentence)
    return sentence[found.end() :] if found else sentence
