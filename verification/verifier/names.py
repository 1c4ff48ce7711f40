"""Whether the sources know a name."""

from retrieval.text.literals import Literal
from retrieval.text.words import FUNCTION_WORDS, STOP_WORDS, stem, words
from verification.verifier.passages import Sources


def unknown_words(name: Literal, sources: Sources) -> list[str]:
    """The words of the name that no source has, in any case or number, or as initials."""
    initials = "".join(word[0] for word in words(name.text) if word not in FUNCTION_WORDS).upper()
    if len(initials) > 1 and initials in sources.acronyms:
        return []
    return [
        word
        for word in words(name.text)
        if word not in FUNCTION_WORDS
        and word not in sources.vocabulary
        and not any(
            stem(word, language) in sources.postings and word.endswith("s") for language in STOP_WORDS
        )
        and not {f"{word}s", f"{word}es"} & sources.vocabulary
        and not (word.upper() in name.text and word in sources.initials)
    ]
