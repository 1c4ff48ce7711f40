"""The parts of a typed text that a classifier reads."""

from collections.abc import Iterator

from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans

_LONGEST_WHOLE = 600
_FEWEST_WORDS = 4
# Each further reading of a text is another chance of a false alarm, so it has to be plainer.
HANDICAP = 1.5


def parts_of(text: str) -> Iterator[tuple[int, int, float]]:
    """The whole and each sentence, since innocent words dilute a vector. With what to add to its logit."""
    spans = sentence_spans(text, detect_language(text))
    if text.strip():
        yield 0, len(text), 0 if len(text) <= _LONGEST_WHOLE else -HANDICAP
    for start, end in spans if len(spans) > 1 else []:
        if len(text[start:end].split()) >= _FEWEST_WORDS:
            yield start, end, -HANDICAP
