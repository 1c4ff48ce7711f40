"""How sure a measured score is, as a 95% interval."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

Row = TypeVar("Row")

_RESAMPLES = 1000


def bootstrap_interval(
    rows: Sequence[Row],
    statistic: Callable[[Sequence[Row]], float],
    group: Callable[[Row], Hashable] | None = None,
) -> tuple[float, float]:
    """Returns a statistic's 95% interval, the same on every run. Rows of one `group` are drawn together."""
    groups: dict[Hashable, list[Row]] = {}
    for number, row in enumerate(rows):
        groups.setdefault(group(row) if group else number, []).append(row)
    if not groups:
        return 0.0, 1.0
    members, random = list(groups.values()), np.random.default_rng(0)
    values = [
        statistic(
            [row for drawn in random.integers(len(members), size=len(members)) for row in members[drawn]]
        )
        for _ in range(_RESAMPLES)
    ]
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
