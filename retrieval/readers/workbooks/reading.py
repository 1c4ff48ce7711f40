"""Turning a workbook's sheets into a reading, alike for every format."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice, tee

from django.utils.translation import gettext

from retrieval.readers import limits
from retrieval.readers.base import Block, Exact, Location, Reading, left_out, typed_lines
from retrieval.readers.sheets import doubtful_headers, sheet_blocks
from retrieval.readers.struck import is_name, struck_text, without_columns
from retrieval.readers.tables import TITLE_LEVEL, Row
from retrieval.readers.workbooks.cell_formats import shown
from retrieval.readers.workbooks.cells import Cell, Merge, Note, Sheet, has_struck, unstruck
from retrieval.readers.workbooks.struck_rows import Headers, cancelled
from retrieval.text.language import by_spelling

_FEW_WORDS = 8
_SAMPLE = 50
_DEFAULT_NAME = re.compile(r"(?:sheet|plan|planilha|folha) ?\d*", re.I)
_BRAZILIAN = re.compile(r"R\$|-416\]")


@dataclass
class _Tally:
    """What the workbook's limits and warnings count, over all of its sheets."""

    rows: int = 0
    cells: int = 0
    characters: int = 0
    uncalculated: int = 0
    doubtful: list[int] = field(default_factory=list)
    struck_rows: list[str] = field(default_factory=list)
    struck_text: list[str] = field(default_factory=list)

    def add(self, cells: int, characters: int) -> None:
        self.rows += 1
        self.cells += cells
        self.characters += characters  # one long text may be stored once and shown in every cell
        limits.check_rows(self.rows, self.cells)
        limits.check_unpacked(self.characters)

    def warning(self, hidden: list[str]) -> str:
        parts = [gettext("Hidden sheets were left out: %s.") % ", ".join(hidden)] if hidden else []
        if self.uncalculated:
            cause = gettext("Formulas with no saved result: %d. Open the file and save it again.")
            parts.append(cause % self.uncalculated)
        struck = {
            gettext("Rows left out because they or their names are struck out"): self.struck_rows,
            gettext("Struck-out text was left out of"): self.struck_text,
        }
        return " ".join(filter(None, [*parts, left_out(struck), doubtful_headers(self.doubtful)]))


def workbook_reading(sheets: Sequence[Sheet]) -> Reading:
    visible = [sheet for sheet in sheets if not sheet.hidden]
    tally = _Tally()
    blocks: list[Block] = []
    for sheet, language in zip(visible, _languages(visible), strict=True):
        if found := _SheetReader(sheet, language, tally).blocks():
            name = "" if _DEFAULT_NAME.fullmatch(sheet.name) else sheet.name
            place = next(block.location for block in found if block.text)
            blocks += [Block(name, "heading", place, level=1, starts_chunk=True), *found]
    return Reading(blocks, warning=tally.warning([sheet.name for sheet in sheets if sheet.hidden]))


def _languages(sheets: list[Sheet]) -> list[str]:
    """Each sheet's language, which sets its separators. The currency tells, or else the sheet's words."""
    texts = []
    for sheet in sheets:
        rows = iter(sheet.rows)
        first = list(islice(rows, _SAMPLE))
        sheet.rows = chain(first, rows)
        cells = [cell for _, row in first for cell in islice(row.values(), _SAMPLE)]
        if any(_BRAZILIAN.search(cell.code) for cell in cells):
            return ["pt"] * len(sheets)
        words = [sheet.name, *(cell.value for cell in cells if isinstance(cell.value, str))]
        texts.append(" ".join(dict.fromkeys(words)))
    usual = by_spelling(" ".join(texts))
    return [by_spelling(text) if len(text.split()) > _FEW_WORDS else usual for text in texts]


@dataclass(frozen=True)
class _Line:
    """A row of the sheet, with what is struck out still in it."""

    number: int
    cells: dict[int, Cell]
    texts: dict[int, str]
    merges: list[Merge]
    marked: bool

    def values(self, texts: dict[int, str]) -> list[str | None]:
        values: list[str | None] = [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]
        for merge in self.merges:
            if merge.left in texts:
                values[merge.left + 1 : merge.right + 1] = [None] * (merge.right - merge.left)
        return values

    def shown(self) -> Row:
        texts = {at: struck_text(text) if self.cells[at].struck else text for at, text in self.texts.items()}
        return Row(self.values(texts), marked=self.marked)


class _SheetReader:
    def __init__(self, sheet: Sheet, language: str, tally: _Tally) -> None:
        self.sheet, self.language, self.tally = sheet, language, tally
        self.used: set[int] = set()  # the columns that have had text
        self.headers = Headers()
        self.after_struck_name = False
        self.notes: dict[int, list[Note]] = defaultdict(list)  # by row, until that row takes them
        for note in sheet.notes:
            if note.text:
                self.notes[note.row].append(note)

    def blocks(self) -> list[Block]:
        tables = list(sheet_blocks(self._rows(), self.tally.doubtful))
        loose = list(self._loose())
        end_of_title = [Block("", "heading", level=TITLE_LEVEL)] if tables and loose else []
        return [*tables, *end_of_title, *loose]

    def _loose(self) -> Iterator[Block]:
        """The notes on empty rows, and the text boxes."""
        place = self.sheet.name
        for number in sorted(self.notes):
            for note in self.notes[number]:
                yield Block(self._labelled(note), location={"sheet": place, "row": number})
        for box in self.sheet.boxes:
            yield from (Block(line, location={"sheet": place}) for line in typed_lines(unstruck(box)))
        if any(map(has_struck, self.sheet.boxes)):
            self.tally.struck_text.append(place)

    def _labelled(self, note: Note) -> str:
        label = "Comentário" if self.language == "pt" else "Comment"
        return f"{label} ({note.author}): {note.text}" if note.author else f"{label}: {note.text}"

    def _rows(self) -> Iterator[Row]:
        (lines,), previous = tee(self._lines(), 1), 0
        for line in lines:
            self.headers.is_parted |= line.number > previous + 1
            previous, below = line.number, map(_Line.shown, copy(lines))
            is_header = self.headers.take(line.shown(), Row(line.values(line.texts)), below)
            is_title = self.headers.is_parted  # or a note, and so in no table's columns
            yield self._row(line, is_header, set() if is_title else self.headers.struck)

    def _lines(self) -> Iterator[_Line]:
        starting: dict[int, list[Merge]] = defaultdict(list)
        for merge in self.sheet.merges:
            starting[merge.top].append(merge)
        spans: list[tuple[Merge, Cell | None]] = []
        previous = 0
        for number, own in self.sheet.rows:
            self.tally.uncalculated += sum(cell.uncalculated for cell in own.values())
            texts = {column: text for column, cell in own.items() if (text := self._text(cell))}
            spans = [span for span in spans if span[0].bottom >= number and texts and number == previous + 1]
            spans += [(merge, own.get(merge.left)) for merge in starting.pop(number, [])]
            previous = number
            covered = sum(abs(merge.right - merge.left) + 1 for merge, _ in spans)
            self.tally.add(max(max(texts, default=0) + 1, covered), sum(map(len, texts.values())))
            cells = dict(own)
            for merge, cell in spans:
                for column in range(merge.left, merge.right + 1):
                    texts.pop(column, None)
                if cell and (text := self._text(cell)):
                    cells[merge.left], texts[merge.left] = cell, text
            if texts:
                marked = all(cell.bold for cell in own.values())
                yield _Line(number, cells, texts, [merge for merge, _ in spans], marked)

    def _row(self, line: _Line, is_header: bool, struck_columns: set[int]) -> Row:
        number, cells, texts = line.number, line.cells, line.texts
        struck = {column for column in texts if cells[column].struck}
        self.used.update(texts)
        current = {column: text for column, text in texts.items() if column not in struck_columns}
        dropped = self._dropped(current, struck, line.merges) if struck and not is_header else set()
        gone = struck | dropped
        kept = {column: text for column, text in texts.items() if column not in gone}
        if dropped or not kept:
            self.tally.struck_rows.append(f"{self.sheet.name}!{number}")
        elif struck or any(cells[column].partly_struck for column in kept):
            self.tally.struck_text.append(f"{self.sheet.name}!{number}")
        notes = [
            (note.column, self._labelled(note))
            for note in self.notes.pop(number, [])
            if note.column not in dropped
        ]
        location: Location = {"sheet": self.sheet.name, "row": number}
        ends_group = self.after_struck_name
        self.after_struck_name = not kept and (ends_group or len(texts) == 1)
        has_gap = bool(struck - dropped) or len(current) < len(texts)
        row = Row(
            line.values(kept), location, line.marked, notes=notes, has_struck=has_gap, ends_group=ends_group
        )
        row = without_columns(row, struck_columns)
        return row if row.filled else Row([], location)

    def _dropped(self, texts: dict[int, str], struck: set[int], merges: list[Merge]) -> set[int]:
        # A cell that is merged down over several rows names their group, not the record.
        groups = {merge.left for merge in merges if merge.bottom > merge.top} - struck
        record = {column: text for column, text in texts.items() if column not in groups}
        self.used.update(merge.right for merge in merges if merge.left in struck)
        dropped = cancelled(record, struck, self.used)
        if groups and not any(is_name(record[column]) for column in dropped):
            return set()  # only a value of the group's was struck
        return set(texts) if dropped == set(record) else dropped

    def _text(self, cell: Cell) -> str:
        if cell.uncalculated:
            return "(não calculado)" if self.language == "pt" else "(not calculated)"
        value = cell.value
        text = cell.shown or shown(value, cell.code, self.language)
        if not text or isinstance(value, bool) or not isinstance(value, int | float | datetime):
            return text
        exact = Exact(text)
        exact.value = value.date() if isinstance(value, datetime) else Decimal(f"{value:.15g}")
        return exact
