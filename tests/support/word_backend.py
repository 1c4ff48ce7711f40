"""A back end that counts shared words. It needs no download, and gives the same numbers on every machine.

It serves the tests that only need some model. Its scales imitate those of the default models, so that the
fitted files answer a question which repeats a sentence's words and decline one which shares none.
"""

import hashlib
import re
import unicodedata
from functools import cache
from types import SimpleNamespace

import numpy as np

from inference.protocol import MOST_SENTENCES_READ

_DIMENSIONS = 384
_UNRELATED_COSINE = 0.55
_IDLE = set(
    """the and are for how many much what when where which who does can
    com das dos para por qual que quais quand quant quem onde como uma""".split()  # noqa: SIM905
)


def load(model):
    row_of = {"embed": _vector, "embed_question": _vector, "rerank": _rerank, "read": _read}
    row_of |= {"entail": _entail, "classify": lambda text: [0.0]}
    return SimpleNamespace(run=lambda items: np.array([row_of[model.kind](*each) for each in items], "f"))


def _words(text):
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    found = re.findall(r"[a-z]{3,}|\d+", plain)
    return {
        word.removesuffix("s")[:5] if word.isalpha() else word for word in found if word not in _IDLE
    } - _IDLE


def _share(wanted, text):
    return len(_words(wanted) & _words(text)) / max(len(_words(wanted)), 1)


@cache
def _direction(word):
    seed = int.from_bytes(hashlib.sha256(word.encode()).digest()[:8])
    return _unit(np.random.default_rng(seed).normal(size=_DIMENSIONS))


def _unit(vector):
    return vector / np.linalg.norm(vector)


def _vector(text):
    own = _unit(sum(map(_direction, sorted(_words(text) or {f" {text}"}))))
    return _unit(_UNRELATED_COSINE**0.5 * _direction("") + (1 - _UNRELATED_COSINE) ** 0.5 * own)


def _logit(question, text):
    return 16 * _share(question, text) - 7


def _rerank(query, passage):
    return [_logit(query, passage)]


def _read(question, context, *sentences):
    row = [_logit(question, " ".join([context, *sentences])), *(_logit(question, s) for s in sentences)]
    return row + [0.0] * (MOST_SENTENCES_READ - len(sentences))


def _entail(premise, hypothesis):
    share = _share(hypothesis, premise)
    figures = [{word for word in _words(text) if word.isdigit()} for text in (premise, hypothesis)]
    if share >= 0.5 and figures[0] and figures[1] - figures[0]:
        return [0.005, 0.005, 0.99]
    return [0.99, 0.005, 0.005] if share >= 0.8 else [0.005, 0.99, 0.005]
