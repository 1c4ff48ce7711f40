"""A quoted answer as data. `drafts.quotations.render` turns it into text."""

from dataclasses import dataclass

from retrieval.layout import Role
from retrieval.search.hits import Hit


@dataclass(frozen=True)
class Source:
    """A passage, with the text that a draft is written from and checked against."""

    hit: Hit
    text: str
    removed: tuple[str, ...] = ()  # what a guard took out of the answer, so that no citation may quote it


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
