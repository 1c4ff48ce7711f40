"""An OpenDocument text's styles, and the automatic numbers of its lists and headings."""

import re
from collections.abc import Iterable

from lxml.etree import _Element

from retrieval.readers.word.numbering import bullet, written

Formats = dict[str, str]

_NUMBER_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}
_LONGEST_CHAIN = 50
DEEPEST_LIST = 10


def local(name: object) -> str:
    """A name without its namespace, which differs between a program's extension and the later standard."""
    return str(name).rpartition("}")[2]


def attributes(node: _Element) -> dict[str, str]:
    return {local(name): text for name, text in node.items()}


def count(text: str | None, default: int = 1) -> int:
    return int(text) if text and text.isdecimal() else default


class Styles:
    def __init__(self, parts: Iterable[_Element]) -> None:
        """Where parts use the same name, the later one holds."""
        self._own: dict[tuple[str, str], Formats] = {}
        self._resolved: dict[tuple[str, str], Formats] = {}
        self._lists: dict[str, dict[int, Formats]] = {}
        self._fonts: dict[str, str] = {}
        for part in parts:
            for node in part.iter("{*}font-face", "{*}style", "{*}list-style", "{*}outline-style"):
                self._define(node, attributes(node))

    def _define(self, node: _Element, stated: Formats) -> None:
        name, kind = stated.get("name", ""), local(node.tag)
        if kind == "font-face":
            self._fonts[name] = stated.get("font-family", name)
        elif kind == "style":
            formats = {
                key: text
                for each in node.iterfind("{*}text-properties")
                for key, text in attributes(each).items()
            }
            if font := self._fonts.get(formats.get("font-name", ""), formats.get("font-name")):
                formats["font-family"] = font
            if local(next(node.iterancestors()).tag) != "automatic-styles":
                formats["known-as"] = name.replace("_20_", " ").lower()
            self._own[stated.get("family", ""), name] = stated | formats
        else:
            levels = {count(level.get("level")) - 1: level for level in map(attributes, node.iterfind("*"))}
            self._lists["" if kind == "outline-style" else name] = levels

    def formats(self, family: str, name: str) -> Formats:
        if (family, name) not in self._resolved:
            formats: Formats = {}
            parent = name
            for _ in range(_LONGEST_CHAIN):
                if (own := self._own.get((family, parent))) is None:
                    break
                formats, parent = own | formats, own.get("parent-style-name", "")
            self._resolved[family, name] = formats
        return self._resolved[family, name]

    def marker(self, style: str | None, counts: dict[int, int], depth: int, restart: str | None) -> str:
        """Counts one more item in `counts`, and writes its number. The headings' style is named ""."""
        levels = {} if style is None else self._lists.get(style, {})
        level = levels.get(depth, {})
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        counts[depth] = count(restart, counts.get(depth, count(level.get("start-value")) - 1) + 1)
        if "num-format" not in level:
            return "" if style == "" else bullet(level.get("bullet-char", ""))

        def number(index: int) -> str:
            each = levels.get(index, level)
            form = _NUMBER_STYLES.get(each.get("num-format", "1"), "decimal")
            return written(counts.setdefault(index, count(each.get("start-value"))), form)

        if pattern := level.get("num-list-format"):
            return re.sub(r"%(\d\d?)%", lambda match: number(int(match[1]) - 1), pattern)
        first = max(depth + 1 - count(level.get("display-levels")), 0)
        numbers = ".".join(filter(None, map(number, range(first, depth + 1))))
        return level.get("num-prefix", "") + numbers + level.get("num-suffix", "")


def is_withdrawn(formats: Formats) -> bool:
    line = formats.get("text-line-through-style", formats.get("text-line-through-type", "none"))
    return line != "none" or formats.get("display") == "none"


def is_bold(formats: Formats) -> bool:
    return formats.get("font-weight") in ("bold", "600", "700", "800", "900")


def is_raised(formats: Formats) -> bool:
    return bool(re.match(r"super|[1-9]", formats.get("text-position", "")))
