"""How the models use the CPU."""

from functools import cache

import joblib

_MOST_LANES = 4  # each takes memory of its own


@cache
def count() -> int:
    """The cores that this process may use, which in a container are fewer than the machine's."""
    return int(joblib.cpu_count())


def lanes() -> int:
    """How many batches run at once. A core for each is faster than all cores on each small product."""
    return min(count(), _MOST_LANES)
