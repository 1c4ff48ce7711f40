"""A measured figure with its 95% interval, and how it is printed."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any

import numpy as np

from evaluation.intervals import bootstrap_interval
from feedback.intervals import wilson_interval

Figure = dict[str, Any]


def share(outcomes: Iterable[bool]) -> Figure | None:
    counted = list(outcomes)
    if not counted:
        return None
    return {
        "value": fmean(counted),
        "interval": wilson_interval(sum(counted), len(counted)),
        "of": len(counted),
    }


def mean(values: Iterable[float]) -> Figure | None:
    listed = list(values)
    return (
        {"value": fmean(listed), "interval": bootstrap_interval(listed, fmean), "of": len(listed)}
        if listed
        else None
    )


def seconds(durations: list[float]) -> dict[str, float] | None:
    return (
        {"median": float(np.median(durations)), "p95": float(np.percentile(durations, 95))}
        if durations
        else None
    )


def shown(figure: Figure | None) -> str:
    if figure is None:
        return "-"
    if "median" in figure:
        return f"{figure['median']:.2f} s, P95 {figure['p95']:.2f} s"
    digits = 0 if figure["value"] > 10 else 3
    low, high = figure["interval"]
    return f"{figure['value']:.{digits}f} ({low:.{digits}f}-{high:.{digits}f}) of {figure['of']}"


def table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
