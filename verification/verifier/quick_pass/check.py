"""A claim beside one window, and what has been found about it so far."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from retrieval.text.literals import Literal
from verification.verifier.arithmetic import Computation, Mention
from verification.verifier.claims import Claim
from verification.verifier.columns import Figures
from verification.verifier.sources import Sources
from verification.verifier.windows import Window

_MOST_OPERANDS_SHOWN = 4


@dataclass(frozen=True)
class Veto:
    literal: Literal | None  # None where the claim's ranking or total is wrong
    rival: int | None = None  # the passage that has another value in its place


class Check:
    def __init__(self, claim: Claim, window: Window, sources: Sources) -> None:
        self.claim, self.window, self.sources = claim, window, sources
        self.best = sources.passages[window.best]
        self.is_translated = self.best.language != claim.language
        self.near = sources.with_context(window.whole)
        self.further = [
            number
            for number in window.candidates
            if number not in self.near and not (self.best.is_row and sources.passages[number].is_row)
        ]
        self.holders: list[int] = []
        self.vetoes: list[Veto] = []
        self.computations: list[Computation] = []
        self.spellings: dict[Literal, str] = {}
        self.denial_follows = False
        self.rests_on_asker = bool(claim.told) and claim.is_reply

    def note(self, computation: Computation) -> None:
        self.computations.append(computation)
        places = [each.passage for each in computation.operands if each.passage is not None]
        self.holders += places[:_MOST_OPERANDS_SHOWN]
        self.rests_on_asker |= any(each.literal in self.claim.told for each in computation.operands)

    def mentions(self, numbers: Iterable[int]) -> list[Mention]:
        return [each for number in numbers for each in self.sources.mentions(number)]

    @cached_property
    def figure_columns(self) -> list[Figures]:
        return self.sources.lists_in(self.best.source).figure_columns(self.window.needed)
