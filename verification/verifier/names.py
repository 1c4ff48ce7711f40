"""Whether the sources know a name."""

from difflib import get_close_matches

from retrieval.text.words import STOP_WORDS, stem, words
from verification.literals import Literal
from verification.verifier.passages import Sources

_CONNECTING = STOP_WORDS["en"] | STOP_WORDS["pt"]
_TRANSLATED_LIKENESS = 0.7


def unknown_words(name: Literal, sources: Sources) -> list[str]:
    """The words of the name that no source has, in any case or number, or as initials."""
    initials = "".join(word[0] for word in words(name.text) if word not in _CONNECTING).upper()
    if len(initials) > 1 and initials in sources.acronyms:
        return []
    return [
        word
        for word in words(name.text)
        if word not in _CONNECTING
        and word not in sources.vocabulary
        and not any(
            stem(word, language) in sources.postings and word.endswith("s") for language in STOP_WORDS
        )
        and not {f"{word}s", f"{word}es"} & sources.vocabulary
        and not (word.upper() in name.text and word in sources.initials)
    ]


def looks_translated(word: str, evidence: str) -> bool:
    """As "Brasil" does beside "Brazil"."""
    return bool(get_close_matches(word, words(evidence), 1, _TRANSLATED_LIKENESS))
