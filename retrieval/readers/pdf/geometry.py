"""Words where they stand on a page, and the phrases and lines that they form."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

# Symbol fonts keep their bullets among Unicode's private characters.
MARKER = re.compile(
    r"[•·▪◦●○■□➢✓–—*\ue000-\uf8ff-]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\)|\d{1,2}\.(?:\d{1,2}\.)*"
)
TICKS = ("☒", "☐")
_WIDEST_SPACE = 0.8  # times the size of the type


@dataclass(slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def holds(self, other: "Box") -> bool:
        return self.left <= other.centre < self.right and self.top <= other.middle < self.bottom

    def shares_width_with(self, other: "Box") -> bool:
        return self.left < other.right and other.left < self.right


@dataclass(slots=True)
class Text(Box):
    """A word, or several side by side. `order` is its place in the file."""

    text: str
    size: float
    bold: bool = False
    order: int = 0
    is_entry: bool = False  # of a form: a label with its value or tick box


def around(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    return (
        min(box.left for box in boxes),
        min(box.top for box in boxes),
        max(box.right for box in boxes),
        max(box.bottom for box in boxes),
    )


def joined(parts: Sequence[Text]) -> Text:
    longest = max(parts, key=lambda part: len(part.text))
    return Text(
        min(part.left for part in parts),
        longest.top,
        max(part.right for part in parts),
        longest.bottom,
        " ".join(part.text for part in parts),
        median(part.size for part in parts),
        all(part.bold for part in parts),
        parts[0].order,
        parts[0].is_entry,
    )


def phrases(words: Iterable[Text]) -> list[Text]:
    """Words that follow one another with no more than a space between, or after a bullet or currency sign."""
    runs: list[list[Text]] = []
    for word in words:
        if runs and _follows(runs[-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [joined(run) for run in runs]


def _follows(run: list[Text], word: Text) -> bool:
    last = run[-1]
    size = max(last.size, word.size)
    most = _WIDEST_SPACE
    if len(run) == 1 and MARKER.fullmatch(last.text) and word.text[0].isalpha():
        most = 3
    elif len(run) == 1 and last.text in ("R$", "US$", "$") and word.text[0] in "0123456789(-":
        most = 12  # accounts set the sign at the far left of the cell
    return abs(word.middle - last.middle) < 0.5 * size and -0.5 * size < word.left - last.right < most * size


def lines(texts: Iterable[Text]) -> list[list[Text]]:
    """Groups texts into lines from top to bottom, each ordered from left to right."""
    found: list[list[Text]] = []
    for text in sorted(texts, key=lambda text: text.middle):
        if found and text.middle - found[-1][0].middle < 0.5 * max(text.size, found[-1][0].size):
            found[-1].append(text)
        else:
            found.append([text])
    return [sorted(line, key=lambda text: text.left) for line in found]
