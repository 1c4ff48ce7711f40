"""Sets of official answers, each with rewordings of its question and questions that are merely like it."""

from dataclasses import dataclass, field
from pathlib import Path

from evaluation.sets import BadSet


@dataclass
class Entry:
    question: str
    answer: str = ""
    rewordings: list[str] = field(default_factory=list)
    near_misses: list[str] = field(default_factory=list)


def read_entries(path: Path) -> list[Entry]:
    """Reads lines that start with `Q`, `A`, `+` or `-`, and have their text after a colon."""
    entries: list[Entry] = []
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        label, _, text = (part.strip() for part in line.partition(":"))
        match label[:1], bool(text), entries[-1:]:
            case "", False, _:
                continue
            case "Q", True, _:
                entries.append(Entry(text))
            case "A", True, [entry]:
                entry.answer = text
            case "+", True, [entry]:
                entry.rewordings.append(text)
            case "-", True, [entry]:
                entry.near_misses.append(text)
            case _:
                raise BadSet(f"{path}, line {number}: start with Q, A, + or -, then a colon and the text.")
    if not (entries and all(entry.answer for entry in entries)):
        raise BadSet(f"{path} needs at least one Q, and an A for each.")
    return entries
