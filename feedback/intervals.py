"""How sure a share is, given how few cases it rests on."""

import math

_Z = 1.959964


def wilson_interval(successes: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share. With no cases, the share could be anything."""
    if not total:
        return 0.0, 1.0
    middle = (successes + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * math.sqrt(successes * (total - successes) / total + _Z**2 / 4) / (total + _Z**2)
    return (middle - margin if successes else 0.0), (middle + margin if successes < total else 1.0)
