"""Telling Portuguese from English."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from retrieval.text.words import STOP_WORDS, words

LANGUAGES = ("en", "pt")
_SAMPLE_LENGTH = 2000
_ONLY_ENGLISH = STOP_WORDS["en"] - STOP_WORDS["pt"]
_ONLY_PORTUGUESE = STOP_WORDS["pt"] - STOP_WORDS["en"]


def detect_language(text: str) -> str:
    """Returns "pt" or "en". Function words decide first: names mislead the classifier on short questions."""
    sample = text[:_SAMPLE_LENGTH]
    lead = sum((word in _ONLY_PORTUGUESE) - (word in _ONLY_ENGLISH) for word in words(sample))
    if lead:
        return "pt" if lead > 0 else "en"
    return str(_identifier().classify(sample)[0])


def by_spelling(text: str) -> str:
    """The language of words that are no sentence, such as a sheet's, where "No" and "E" are not grammar."""
    return str(_identifier().classify(text[:_SAMPLE_LENGTH].lower())[0])


@cache
def _identifier() -> LanguageIdentifier:
    known = LanguageIdentifier.from_model_file(MODEL_FILE)
    known.set_languages(LANGUAGES)
    # A copy, since the first keeps the weights of all its languages.
    weights = known.nb_ptc, known.nb_pc, known.nb_classes
    return LanguageIdentifier(*weights, known.tk_nextmove, known.tk_output, tk_row=known.tk_row)
