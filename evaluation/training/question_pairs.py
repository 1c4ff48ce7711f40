"""What the matcher is taught: which two questions ask for the same thing."""

import random
from collections.abc import Iterator
from pathlib import Path

from evaluation.rewordings import Entry, read_entries
from inference.protocol import Trial

REWORDINGS = Path(__file__).with_name("rewordings")
_SAME, _UNRELATED, _OTHER = range(3)


def question_pairs(passes: int) -> list[Trial]:
    """The first pass compares each case with its entry's question, and later ones with a rewording of it."""
    entries = [entry for file in sorted(REWORDINGS.glob("*.txt")) for entry in read_entries(file)]
    chance = random.Random(0)
    return [
        trial
        for number in range(passes)
        for entry in chance.sample(entries, len(entries))
        for trial in _pairs(entry, chance.choice(entries), chance, by_question=number == 0)
    ]


def _pairs(entry: Entry, stranger: Entry, chance: random.Random, by_question: bool) -> Iterator[Trial]:
    cases = [(text, _SAME) for text in entry.rewordings] + [(text, _OTHER) for text in entry.near_misses]
    if stranger is not entry and chance.random() < 0.3:
        cases.append((chance.choice(stranger.rewordings), _UNRELATED))
    for text, label in cases:
        others = [each for each in (entry.question, *entry.rewordings) if each != text]
        pair = [entry.question if by_question else chance.choice(others), text]
        chance.shuffle(pair)
        yield Trial(pair[0], pair[1], label)
