"""Small line charts, drawn as inline SVG by charts/lines.html and styled by lastro/charts.css."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

_WIDTH, _HEIGHT = 640, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 616, 12, 268
_TICKS = 5


def percent(value: float) -> str:
    return f"{round(value * 100, 1):g}%"


def round_top(value: float) -> float:
    """The least 1, 2 or 5 times a power of ten that reaches a positive value, so that ticks are round."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)


@dataclass(frozen=True)
class Axis:
    label: str
    low: float = 0
    high: float = 1
    write: Callable[[float], str] = percent  # dates are plotted as timestamps, and written as dates

    def place(self, value: float, start: float, end: float) -> str:
        """Returns a value's coordinate, clamped to the axis, as text so that no locale puts a comma in it."""
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return f"{start + min(max(share, 0), 1) * (end - start):.1f}"

    def ticks(self, start: float, end: float) -> list[tuple[str, str]]:
        values = dict.fromkeys(self.low + (self.high - self.low) * i / _TICKS for i in range(_TICKS + 1))
        return [(self.place(value, start, end), self.write(value)) for value in values]


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[tuple[float, float]]
    style: Literal["solid", "dashed", "dotted", "dots"] = "solid"


def line_chart(title: str, x: Axis, y: Axis, series: Sequence[Series]) -> SafeString:
    drawn = [
        (each, [(x.place(a, _LEFT, _RIGHT), y.place(b, _BOTTOM, _TOP)) for a, b in each.points])
        for each in series
        if each.points
    ]
    frame = {"width": _WIDTH, "height": _HEIGHT, "left": _LEFT, "right": _RIGHT, "bottom": _BOTTOM}
    ticks = {"x_ticks": x.ticks(_LEFT, _RIGHT), "y_ticks": y.ticks(_BOTTOM, _TOP)}
    middle = {"x_middle": (_LEFT + _RIGHT) // 2, "y_middle": (_TOP + _BOTTOM) // 2}
    context = {"title": title, "x": x, "y": y, "drawn": drawn, **frame, **ticks, **middle}
    return render_to_string("charts/lines.html", context)
