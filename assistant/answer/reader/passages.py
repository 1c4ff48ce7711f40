"""A passage as the reader is given it, in training and in use."""

import re
from collections.abc import Sequence

from inference.protocol import MOST_SENTENCES_READ, Item
from retrieval.search.hits import Hit

_ADDRESS = re.compile(r" \(https?://\S+\)")  # a link's URL costs many tokens and adds little to its text


def readable(hit: Hit) -> list[int]:
    """Returns the numbers of the sentences that the reader sees: no headings, headers or retired ones."""
    kinds, retired = [sentence.kind for sentence in hit.chunk.sentences], hit.chunk.retired
    numbers = [n for n, kind in enumerate(kinds) if kind not in ("heading", "header") and n not in retired]
    if len(numbers) > MOST_SENTENCES_READ:
        return sorted(sorted(numbers, key=lambda n: -hit.sentence_cosines[n])[:MOST_SENTENCES_READ])
    return numbers


def item_of(question: str, hit: Hit, numbers: Sequence[int]) -> Item:
    texts = [hit.chunk.context, *(hit.sentence_texts[number] for number in numbers)]
    return (question, *(_ADDRESS.sub("", text) for text in texts))
