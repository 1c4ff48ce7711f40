"""Laying texts out as the networks read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from inference.protocol import Item

WINDOW = 512
_QUESTION_TOKENS, _CONTEXT_TOKENS = 96, 64


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    sentences: list[tuple[int, int]] = field(default_factory=list)  # each one's start and end in `ids`


@dataclass(frozen=True)
class Layout:
    split: Callable[[str], list[int]]  # into tokens, with no special ones
    start: int
    separator: int
    unknown: int
    separators_in_a_pair: int

    def windows(self, text: str, window: int) -> list[Tokens]:
        """A model reads nothing past its window, so a longer text is read in parts."""
        ids, size = self.split(text), window - 8
        return [
            Tokens([self.start, *ids[n : n + size], self.separator]) for n in range(0, len(ids) or 1, size)
        ]

    def pair(self, item: Item) -> Tokens:
        """The longer of the two texts loses its end first."""
        first, second = map(self.split, item)
        between = [self.separator] * self.separators_in_a_pair
        room = WINDOW - 2 - len(between)
        first = first[: max(room - len(second), room // 2)]
        return Tokens([self.start, *first, *between, *second[: room - len(first)], self.separator])

    def passage(self, item: Item) -> Tokens:
        """For the reader. A long question loses its start, and long sentences their ends."""
        question, context, *sentences = map(self.split, item)
        ids = [self.start, *question[-_QUESTION_TOKENS:], self.separator, self.separator]
        ids += [*context[-_CONTEXT_TOKENS:], self.separator]
        longest = WINDOW
        while sum(min(len(each), longest) or 1 for each in sentences) >= WINDOW - len(ids):
            longest = longest * 9 // 10
        spans = []
        for sentence in sentences:
            start = len(ids)
            ids += sentence[:longest] or [self.unknown]
            spans.append((start, len(ids)))
        return Tokens([*ids, self.separator], spans)


def padded(batch: Sequence[Tokens], length: int = 0) -> tuple[np.ndarray, ...]:
    """A network's inputs: ids, a mask of the real tokens and, for the reader, each sentence's tokens."""
    ids = np.zeros((len(batch), length or max(len(each.ids) for each in batch)), np.int64)
    mask = np.zeros_like(ids)
    shares = np.zeros((len(batch), max(len(each.sentences) for each in batch), ids.shape[1]), np.float32)
    for row, each in enumerate(batch):
        ids[row, : len(each.ids)], mask[row, : len(each.ids)] = each.ids, 1
        for number, (start, end) in enumerate(each.sentences):
            shares[row, number, start:end] = 1 / (end - start)
    return (ids, mask, shares) if shares.size else (ids, mask)
