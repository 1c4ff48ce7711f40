"""All that is measured about a claim, before any verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

import inference
from inference import Entailment
from retrieval.text.words import stems
from verification.verifier.claims import Claim
from verification.verifier.passages import Sources
from verification.verifier.quick_pass import QuickPass, check_literals
from verification.verifier.windows import Window, find_window, premise

_SETTLED = 0.9  # entailment that needs no second look


@dataclass(frozen=True)
class Finding:
    claim: Claim
    window: Window
    literals: QuickPass
    whole: Entailment  # how far the whole window entails the claim
    best: Entailment  # the same for the best passage alone, which the others may have blurred


def examine(claims: Sequence[Claim], sources: Sources, question: str) -> list[Finding]:
    """Measures each claim against the sources. Raises InferenceError if a model fails or time runs out."""
    vectors = inference.embed([claim.statement for claim in claims])
    located = [
        locate(claim, vector, sources, question) for claim, vector in zip(claims, vectors, strict=True)
    ]
    wholes = [(premise(window.whole, sources), quick.statement) for window, quick in located]
    results = _entail(wholes)
    bests = [
        whole if results[whole].entailment >= _SETTLED else (premise(window.best, sources), quick.statement)
        for whole, (window, quick) in zip(wholes, located, strict=True)
    ]
    results |= _entail([pair for pair in bests if pair not in results])
    return [
        Finding(claim, window, quick, results[whole], results[best])
        for claim, (window, quick), whole, best in zip(claims, located, wholes, bests, strict=True)
    ]


def locate(
    claim: Claim, vector: np.ndarray, sources: Sources, question: str, only: int | None = None
) -> tuple[Window, QuickPass]:
    """The claim's window, with the passages that hold its figures in another spelling."""
    terms = frozenset(stems(claim.statement, claim.language))
    window = find_window(terms, vector, sources, cited=claim.cited, only=only)
    quick = check_literals(claim.statement, claim.language, window, sources, question)
    needed = tuple(dict.fromkeys([*window.needed, *quick.holders]))
    return replace(window, needed=needed, nearby=tuple(n for n in window.nearby if n not in needed)), quick


def _entail(pairs: list[tuple[str, str]]) -> dict[tuple[str, str], Entailment]:
    return dict(zip(pairs, inference.entail(pairs), strict=True))
