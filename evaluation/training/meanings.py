"""Fitting what words and column names are about, on Lastro's own model-written lists."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

import inference
from assistant.answer.tables.meanings import MANNERS, VERB, Meanings
from retrieval.text.particulars import COMMON_WORDS
from retrieval.text.words import fold, words

_LISTS = Path(__file__).with_name("column_meanings")
_HIDDEN, _EPOCHS = 512, 50
_MADE_UP = 8000


def written_words() -> tuple[dict[str, str], dict[str, set[str]], set[str]]:
    """Returns the sort of each label, the labels of each text, and the words of the columns' names."""
    sorts: dict[str, str] = {}
    labels: dict[str, set[str]] = defaultdict(set)
    heading: set[str] = set()
    for path in sorted(_LISTS.glob("*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("#"):
                _, label, sorts[line.split()[1]] = line.split()
                continue
            role, _, listed = line.partition(":")
            for text in filter(None, map(str.strip, listed.split(","))):
                heading.update(words(text) if role == "names" else ())
                for spelling in (text, fold(text)):
                    labels[spelling] |= {label, VERB} if role == "verbs" else {label}
    return sorts, labels, heading


def _made_up_words() -> list[str]:
    """Halves of two words, joined. They stand for names, which would otherwise get any label at all."""
    draw, known = random.Random(0), COMMON_WORDS.read_text("utf-8").split()
    pairs = (draw.sample(known, 2) for _ in range(_MADE_UP))
    return [one[: draw.randint(2, 4)] + other[-draw.randint(2, 4) :] for one, other in pairs]


def fit(sorts: dict[str, str], labelled: dict[str, set[str]], heading: set[str]) -> Meanings:
    labels = [*(label for label in sorts if label not in MANNERS), *MANNERS]
    known = frozenset(word for text in labelled for word in words(text))
    labelled = dict.fromkeys(_made_up_words(), set[str]()) | labelled
    vectors = inference.embed(list(labelled))
    # The vectors of single words all lie close together.
    centre, spread = vectors.mean(axis=0), vectors.std(axis=0).mean()
    wanted = np.array([[label in own for label in labels] for own in labelled.values()])
    network = MLPClassifier([_HIDDEN], alpha=0.02, learning_rate_init=0.002, random_state=0)
    for _ in range(_EPOCHS):
        network.partial_fit((vectors - centre) / spread, wanted, classes=range(len(labels)))
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    layers = [centre, first / spread, first_bias, second, second_bias]
    return Meanings(labels, [sorts.get(label, label) for label in labels], layers, known, frozenset(heading))
