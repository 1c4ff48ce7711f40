"""An answer as data. `drafts.quotations` and `drafts.computations` turn it into text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from retrieval.layout import Role
from retrieval.models import Chunk
from retrieval.search.hits import Hit


@dataclass(frozen=True)
class Source:
    """A passage, with the text that a draft is written from and checked against."""

    hit: Hit
    text: str
    removed: tuple[str, ...] = ()  # what a guard took out of the answer, so that no citation may quote it
    work: Mapping[str, object] = field(default_factory=dict, hash=False)  # the query that was run over it


@dataclass(frozen=True)
class Quotation:
    """A sentence of a source."""

    source: Source
    text: str
    is_key: bool = False  # it answers; the others are there so that it is understood
    after_gap: bool = False  # some of its paragraph was left out before it


@dataclass(frozen=True)
class QuotedLine:
    """A paragraph, an item or a row."""

    quotations: tuple[Quotation, ...]
    role: Role = "paragraph"
    depth: int = 0


@dataclass(frozen=True)
class Block:
    """What is read together: paragraphs of one section, or a list or table with its lead-in."""

    lines: tuple[QuotedLine, ...]
    label: str = ""  # the heading, where the lines don't say what they are about
    is_cut: bool = False  # its list or section is too long to be all there

    @property
    def quotations(self) -> list[Quotation]:
        return [quotation for line in self.lines for quotation in line.quotations]


@dataclass(frozen=True)
class ComputedRow:
    """A line of a result. A row of the table has its chunk and sentence; a group has none."""

    cells: Sequence[str]
    chunk: Chunk | None = None
    sentence: int = 0
    is_disputed: bool = False  # another source says otherwise


@dataclass(frozen=True)
class Computed:
    """What a query over one table gave."""

    title: str
    sentence: str  # the query in plain words, and its result
    header: Sequence[str]
    rows: Sequence[ComputedRow]
    first: ComputedRow  # the first row that the result rests on, where its citation opens
    work: Mapping[str, object]  # for `Citation.computed`
    notes: Sequence[str]
    is_partial: bool
