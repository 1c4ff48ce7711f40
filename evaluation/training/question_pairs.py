"""What the matcher is taught: which two questions ask for the same thing."""

import random
from collections.abc import Iterator
from pathlib import Path

from evaluation.rewordings import Entry, read_entries
from inference.protocol import Trial

REWORDINGS = Path(__file__).with_name("rewordings")
_SAME, _UNRELATED, _OTHER = range(3)
_SHARE_WITH_A_STRANGER = 0.3
_SHARE_KEPT_AS_TYPED = 0.2  # staff often keep a question in the words of whoever asked it


def question_pairs(seed: int) -> list[Trial]:
    """Returns them shuffled, but with an entry's together, so that a step learns from what they differ in."""
    entries = [entry for file in sorted(REWORDINGS.glob("*.txt")) for entry in read_entries(file)]
    chance = random.Random(seed)
    shuffled = chance.sample(entries, len(entries))
    return [trial for entry in shuffled for trial in _pairs(entry, chance.choice(entries), chance)]


def _pairs(entry: Entry, stranger: Entry, chance: random.Random) -> Iterator[Trial]:
    cases = [(text, _SAME) for text in entry.rewordings] + [(text, _OTHER) for text in entry.near_misses]
    if stranger is not entry and chance.random() < _SHARE_WITH_A_STRANGER:
        cases.append((chance.choice(stranger.rewordings), _UNRELATED))
    for text, label in cases:
        kept_as = chance.choice([each for each in entry.rewordings if each != text])
        pair = [kept_as if chance.random() < _SHARE_KEPT_AS_TYPED else entry.question, text]
        chance.shuffle(pair)
        yield Trial(pair[0], pair[1], label)
