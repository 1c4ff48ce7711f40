"""The parts of a typed text that a classifier reads."""

from collections.abc import Iterator

from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans

_LONGEST_WHOLE = 600
_FEWEST_WORDS = 4
# Taken off the logit of a sentence or a long text, since each extra reading risks a false alarm.
HANDICAP = 1.5


def parts_of(text: str) -> Iterator[tuple[int, int, float]]:
    """Yields (start, end, logit offset) for the text and each sentence: innocent words dilute a vector."""
    spans = sentence_spans(text, detect_language(text))
    if text.strip():
        yield 0, len(text), 0 if len(text) <= _LONGEST_WHOLE else -HANDICAP
    for start, end in spans if len(spans) > 1 else []:
        if len(text[start:end].split()) >= _FEWEST_WORDS:
            yield start, end, -HANDICAP
