"""A section of minutes, nested as people take notes."""

from dataclasses import replace
from functools import cached_property

from assistant.answer.evidence.stretches import Stretch
from retrieval.layout import Line


class Notes(Stretch):
    """In minutes a lone bullet often names an agenda item, and the paragraphs below it are its notes.

    The next bullet is then a new item, and not a list that the last paragraph leads into.
    """

    @cached_property
    def lines(self) -> list[Line]:
        lines, bullets, item = super().lines, 0, None
        for index, line in enumerate(lines):
            if line.role == "item" and not line.depth:
                bullets = bullets + 1 if index and lines[index - 1].role == "item" else 1
                if line.parent is not None and not self._leads_in(lines[line.parent]):
                    lines[index] = replace(line, parent=None)
                item = index if bullets == 1 and lines[index].parent is None else None
            elif line.role == "paragraph" and item is not None and lines[item + 1].role == "paragraph":
                lines[index] = replace(line, parent=item)
        return lines

    def _leads_in(self, line: Line) -> bool:
        return line.parent is None and not self.texts[line.numbers[-1]].endswith((".", "!"))
