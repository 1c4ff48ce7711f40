"""What in a table is computed from the rest: total rows, and the whole of a quantity at a rate."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from decimal import Decimal
from itertools import permutations
from statistics import median

from retrieval.tables.columns import Column
from retrieval.text.words import fold

Numbers = Sequence[Decimal | None]

_TOTAL = r"(?:sub[- ]?)?tota(?:l|ls|is)"
_SUMMARY = rf"{_TOTAL}|sum|soma|somatorio|average|mean|media"
_ONLY_A_TOTAL = re.compile(rf"\W*(?:grand |valor )?{_TOTAL}(?: gera(?:l|is))?\W*")
_NAMES_A_TOTAL = re.compile(rf"^\W*(?:\w+ )?(?:{_SUMMARY})\b|\b(?:{_SUMMARY})\W*$")
_FEWEST_ADDED = 8  # among fewer rows, one figure may be the sum of the others by chance
_MOST_ADDED = 300  # bounds the work for each row that only looks like a total
_MOST_COMPARED, _ROWS_COMPARED = 10, 40
_ROUNDING = Decimal("0.011")


def total_rows(
    columns: Sequence[Column], cells: Sequence[Sequence[str]], numbers: Sequence[Numbers]
) -> set[int]:
    """Returns the indexes of the rows that add up others: by their label, their gaps and their figures."""
    added = [n for n, column in enumerate(columns) if column.has_figures and not column.has_years]
    figures = [[row[n] for n in added] for row in numbers]
    described = [sum(bool(cell) for n, cell in enumerate(row) if n not in added) for row in cells]
    usual = median(described)
    with_gaps = [index for index, count in enumerate(described) if count < usual]
    totals: set[int] = set()
    since = 0
    for index in range(len(cells)) if added and usual < 3 else with_gaps if added else ():
        labels = [
            fold(cell)
            for cell, number in zip(cells[index], numbers[index], strict=True)
            if cell and number is None
        ]
        has_gaps, above = described[index] < usual, figures[max(since, index - _MOST_ADDED) : index]
        if any(map(_ONLY_A_TOTAL.fullmatch, labels[: None if has_gaps else 1])):
            is_total = True
        elif any(map(_NAMES_A_TOTAL.search, labels[:2])):
            is_total = (has_gaps and described[index] <= max(usual / 3, 1)) or _agreeing(
                figures[index], above, 2
            ) > 0
        else:  # with no label it closes the rows above it, or with a section's name opens those below
            following = bisect_right(with_gaps, index)
            until = with_gaps[following] if following < len(with_gaps) else len(cells)
            is_bare = has_gaps and described[index] <= usual / 2
            is_total = is_bare and any(
                _adds_up(figures[index], rows, 2) for rows in (above, figures[index + 1 : until])
            )
        if is_total:
            totals.add(index)
            since = index + 1
    # A whole under any name, such as "Brazil" above its states.
    for index in (0, len(cells) - 1):
        others = [row for n, row in enumerate(figures) if n != index and n not in totals]
        if _adds_up(figures[index], others, _FEWEST_ADDED // min(sum(map(bool, figures[index])) or 1, 2)):
            totals.add(index)
    return totals


def _adds_up(row: Numbers, others: Sequence[Numbers], fewest: int) -> bool:
    """Whether half of the row's figures are the sums of the others'. Small ones agree by chance."""
    large = [value if value and abs(value) > 10 * fewest else None for value in row]
    return _agreeing(large, others, fewest) >= max(sum(map(bool, large)) / 2, 1)


def _agreeing(row: Numbers, others: Sequence[Numbers], fewest: int) -> int:
    agreeing = 0
    for column, value in enumerate(row):
        terms = [term for other in others if (term := other[column])] if value else []
        agreeing += bool(value and len(terms) >= fewest and abs(sum(terms) - value) <= _ROUNDING * len(terms))
    return agreeing


def rates(columns: Sequence[Column], numbers: Sequence[Numbers]) -> set[int]:
    """The columns that give another when multiplied by a quantity, as a unit price does."""
    figures = [n for n, column in enumerate(columns) if column.has_figures][:_MOST_COMPARED]
    found = set()
    for rate, quantity, whole in permutations(figures, 3):
        is_quantity = columns[quantity].places < columns[rate].places or (columns[quantity].greatest or 0) < (
            columns[rate].greatest or 0
        )
        triples = ((row[rate], row[quantity], row[whole]) for row in numbers[:_ROWS_COMPARED] if is_quantity)
        products = [abs(a * b - c) <= abs(c) / 100 for a, b, c in triples if a and b and c and b != 1]
        if len(products) > 1 and sum(products) >= 0.8 * len(products):
            found.add(rate)
    return found
