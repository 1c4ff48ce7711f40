"""A source with what a caller knows about it beyond its words."""

from collections.abc import Sequence
from dataclasses import dataclass

from verification.verifier.premises import Frame


@dataclass(frozen=True)
class Line:
    """A sentence, item or row, by its offsets."""

    start: int
    end: int
    parent: int | None = None  # the line that it hangs from
    is_row: bool = False


@dataclass(frozen=True)
class SourceText:
    text: str
    frame: Frame = Frame()
    document: str = ""  # parts of one document share it
    thread: str = ""  # so do the messages of a conversation, and the meetings of a series
    moment: float = 0  # orders a thread
    lines: Sequence[Line] | None = None  # without them, the text is read as Markdown
    lacks_rows: bool = False  # its table has rows that no source holds
    day_first: bool | None = None  # how 03/04 reads, unless its own dates tell

    def follows(self, other: "SourceText") -> bool:
        return bool(self.thread) and self.thread == other.thread and self.moment > other.moment
