"""The figures of a table's column or of a list, which many claims may add up or rank."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from retrieval.text.literals import Literal, Quantity
from verification.verifier.arithmetic import Computation, Mention, amount_in, giving, size_of


class Figures(list[Mention]):
    """Remembers its sums and its order, so it must not be changed."""

    def __init__(self, cells: Iterable[Mention] = ()) -> None:
        super().__init__(cells)
        self._amounts: dict[object, dict[int | None, float]] = {}

    def amounts(self, like: Literal) -> dict[int | None, float]:
        """By passage, the amount of each that can be given in the unit of `like`."""
        unit = (like.value.unit, like.value.version) if isinstance(like.value, Quantity) else None
        if unit not in self._amounts:
            found = ((cell.passage, amount_in(cell.literal, like)) for cell in self)
            self._amounts[unit] = {passage: amount for passage, amount in found if amount is not None}
        return self._amounts[unit]

    def total(self, wanted: Literal) -> Computation | None:
        """A total that is known to leave out none of the rows or items meant."""
        amounts = self.amounts(wanted)
        found = giving(wanted, sum(amounts.values()), " + ", self) if len(amounts) == len(self) > 1 else None
        return found and replace(found, meaning=f"All of them together come to {wanted.text} in total.")

    @cached_property
    def rising(self) -> list[Mention]:
        return sorted(self, key=_size)

    @cached_property
    def falling(self) -> list[Mention]:
        return sorted(self, key=_size, reverse=True)


def _size(cell: Mention) -> float:
    return size_of(cell.literal) or 0
