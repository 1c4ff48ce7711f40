"""Word's automatic numbers, which are not in the text although people cite clauses by them."""

import re
from dataclasses import dataclass

from lxml.etree import _Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_NUMERALS = ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"]
_WORTH = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]


def value(element: _Element | None, path: str) -> str:
    """The `val` of a descendant, such as "pPr/pStyle"."""
    found = None if element is None else element.find("/".join(W + step for step in path.split("/")))
    return "" if found is None else found.get(f"{W}val", "true")


def is_on(element: _Element, path: str) -> bool:
    return value(element, path) in ("true", "1", "on")


def bullet(character: str) -> str:
    """A list's marker. Those of a checklist say whether each item is done."""
    return {"☐": "- ☐", "☑": "- ☒", "☒": "- ☒"}.get(character, "-")


@dataclass(frozen=True)
class _Level:
    start: int
    style: str
    pattern: str


class Numbering:
    def __init__(self, definitions: _Element | None) -> None:
        self._lists: dict[str, tuple[str, dict[int, _Level]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if definitions is None:
            return
        shared = {
            node.get(f"{W}abstractNumId"): _levels(node) for node in definitions.iter(f"{W}abstractNum")
        }
        for node in definitions.iter(f"{W}num"):
            name, family = node.get(f"{W}numId"), value(node, "abstractNumId")
            self._lists[name] = family, shared.get(family, {}) | _levels(node)
            for override in node.iter(f"{W}lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[name, int(override.get(f"{W}ilvl"))] = int(start)

    def next_marker(self, name: str, depth: int) -> str:
        family, levels = self._lists.get(name, ("", {}))
        if depth not in levels:
            return ""
        counts = {level: count for level, count in self._counts.get(family, {}).items() if level <= depth}
        following = counts.get(depth, levels[depth].start - 1) + 1
        counts[depth] = self._restarts.pop((name, depth), following)
        self._counts[family] = counts
        if levels[depth].style == "bullet":
            return bullet(levels[depth].pattern)

        def shown(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            level = levels.get(index, levels[depth])
            return written(counts.setdefault(index, level.start), level.style)

        return re.sub(r"%(\d)", shown, levels[depth].pattern)


def _levels(node: _Element) -> dict[int, _Level]:
    return {
        int(level.get(f"{W}ilvl")): _Level(
            int(value(level, "start") or 1), value(level, "numFmt"), value(level, "lvlText")
        )
        for level in node.iter(f"{W}lvl")
    }


def written(number: int, style: str) -> str:
    text = {"none": "", "decimalZero": f"{number:02}", "ordinal": f"{number}º"}.get(style, str(number))
    if style.endswith("Letter") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman") and 0 < number < 4000:
        text = ""
        for numeral, worth in zip(_NUMERALS, _WORTH, strict=True):
            times, number = divmod(number, worth)
            text += numeral * times
    return text.upper() if style.startswith("upper") else text
