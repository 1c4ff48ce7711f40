"""Excel workbooks, with each value as the sheet shows it."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from io import BytesIO
from itertools import chain, islice, repeat
from typing import Any
from zipfile import ZipFile

from django.utils.translation import gettext
from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, Block, Exact, Reading, Unreadable
from retrieval.readers.cell_formats import shown
from retrieval.readers.package import opened, with_properties
from retrieval.readers.sheets import doubtful_headers, sheet_blocks
from retrieval.readers.tables import Row
from retrieval.text.language import by_spelling

# These are read from the raw XML, since openpyxl's streaming mode does not report them.
_FILLED_ROW = re.compile(rb"</(?:\w+:)?(?:v|is)>.*?(?:row>|\Z)", re.S)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>|</c>)")
_LAST_ROW = 2**20
_EMPTY_CELLS_AS_ONE = 10
_FEW_WORDS = 8
_DEFAULT_NAME = re.compile(r"(?:sheet|plan|planilha|folha) ?\d*", re.I)
_BRAZILIAN = re.compile(r"R\$|-416\]")

warnings.filterwarnings("ignore", module="openpyxl")  # about features that it would lose on saving


@dataclass
class _Workbook:
    data: bytes
    package: ZipFile
    never_calculated: bool
    language: str = ""  # of the sheet being read
    uncalculated: int = 0
    cells: float = 0
    formulas: Any = None

    def rows(self, sheet: Any) -> Iterator[Row]:
        xml = self.package.read(sheet._worksheet_path)
        starting: dict[int, list[tuple[int, int, int]]] = {}
        for merged in _MERGED.findall(xml):
            left, top, right, bottom = range_boundaries(merged.decode())
            starting.setdefault(top, []).append((left - 1, right, bottom))
        spans: list[tuple[int, int, int, str]] = []
        pairs = zip(sheet.iter_rows(), self._formulas(sheet.title, xml), strict=False)
        for number, (cells, formulas) in enumerate(pairs, 1):
            if number > _LAST_ROW:
                raise Unreadable(DAMAGED)
            self.cells += len(cells) / _EMPTY_CELLS_AS_ONE
            if not cells and number not in starting:
                spans = []
                continue
            texts: list[str | None] = [self._text(cell, formulas, i) for i, cell in enumerate(cells)]
            spans = [span for span in spans if span[2] >= number and any(texts)]
            spans += [
                (*span, "".join(filter(None, texts[span[0] :][:1]))) for span in starting.get(number, [])
            ]
            for left, right, _, text in spans:
                texts += [""] * (right - len(texts))
                texts[left:right] = [text, *repeat(None, right - left - 1)] if text else [""] * (right - left)
            while texts and texts[-1] == "":
                texts.pop()
            self.cells += len(texts)
            limits.check_rows(0, int(self.cells))
            if texts:
                marked = all(cell.font.b for cell in cells if cell.value is not None)
                yield Row(texts, {"sheet": sheet.title, "row": number}, marked)

    def _formulas(self, title: str, xml: bytes) -> Iterator[tuple[Any, ...]]:
        """Returns the rows with their formulas if some may lack a saved result, and else empty rows."""
        if not (self.never_calculated and b"</f><v>0</v>" in xml or _NO_RESULT.search(xml)):
            return repeat(())
        self.formulas = self.formulas or load_workbook(BytesIO(self.data), read_only=True, keep_links=False)
        self.formulas[title].reset_dimensions()
        return self.formulas[title].iter_rows()

    def _text(self, cell: Any, formulas: tuple[Any, ...], column: int) -> str:
        has_formula = column < len(formulas) and formulas[column].data_type == "f"
        if (
            has_formula
            and cell.data_type == "n"
            and (cell.value is None or cell.value == 0 and self.never_calculated)
        ):
            self.uncalculated += 1
            return "(não calculado)" if self.language == "pt" else "(not calculated)"
        if cell.value is None:
            return ""
        return _with_value(shown(cell.value, cell.number_format, self.language), cell.value)


def _with_value(text: str, value: object) -> str:
    if not text or isinstance(value, bool) or not isinstance(value, int | float | datetime):
        return text
    exact = Exact(text)
    exact.value = value.date() if isinstance(value, datetime) else Decimal(f"{value:.15g}")
    return exact


def read_xlsx(data: bytes) -> Reading:
    with opened(data, streamed=("xl/worksheets/", "xl/calcChain.xml")) as package:
        _check_size(package)
        book = load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # programs often state them wrongly
        workbook = _Workbook(data, package, b'fullCalcOnLoad="1"' in package.read("xl/workbook.xml"))
        blocks: list[Block] = []
        doubtful: list[int] = []
        for sheet, language in zip(sheets, _languages(sheets), strict=True):
            workbook.language = language
            if found := list(sheet_blocks(workbook.rows(sheet), doubtful)):
                name = "" if _DEFAULT_NAME.fullmatch(sheet.title) else sheet.title
                place = next(block.location for block in found if block.text)
                blocks += [Block(name, "heading", place, level=1, starts_chunk=True), *found]
        hidden = [sheet.title for sheet in book.worksheets if sheet not in sheets]
        warning = f"{_warning(hidden, workbook.uncalculated)} {doubtful_headers(doubtful)}".strip()
        return with_properties(Reading(blocks, warning=warning), package)


def _check_size(package: ZipFile) -> None:
    """Checks the limits before any sheet is parsed. Tags are limited by row, as each is parsed whole."""
    rows = cells = 0
    for xml in (package.read(name) for name in package.namelist() if name.startswith("xl/worksheets/")):
        cells += xml.count(b"<c") // _EMPTY_CELLS_AS_ONE
        for _ in _FILLED_ROW.finditer(xml):
            rows += 1
            limits.check_rows(rows, cells)
        start = 0
        for end in chain((found.end() for found in re.finditer(b"row>", xml)), [len(xml)]):
            limits.check_tags(xml.count(b"<", start, end))
            start = end


def _languages(sheets: list[Any]) -> list[str]:
    """Each sheet's language, which sets its separators. The currency tells, or else the sheet's words."""
    texts = []
    for sheet in sheets:
        cells = [cell for row in islice(sheet.iter_rows(), 50) for cell in row[:50] if cell.value is not None]
        if any(_BRAZILIAN.search(cell.number_format) for cell in cells):
            return ["pt"] * len(sheets)
        words = [sheet.title, *(cell.value for cell in cells if isinstance(cell.value, str))]
        texts.append(" ".join(dict.fromkeys(words)))
    usual = by_spelling(" ".join(texts))
    return [by_spelling(text) if len(text.split()) > _FEW_WORDS else usual for text in texts]


def _warning(hidden: list[str], uncalculated: int) -> str:
    notes = [gettext("Hidden sheets were left out: %s.") % ", ".join(hidden)] if hidden else []
    if uncalculated:
        notes.append(
            gettext("Formulas with no saved result: %d. Open the file and save it again.") % uncalculated
        )
    return " ".join(notes)
