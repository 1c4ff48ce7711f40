"""PowerPoint slides: title first, then the shapes from top to bottom, then the speaker's notes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from itertools import groupby
from typing import Any

from django.utils.translation import gettext
from lxml.etree import _Element
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from retrieval.readers import limits
from retrieval.readers.base import Block, Extraction, Reading, left_out, typed_lines
from retrieval.readers.package import opened, parse, with_properties
from retrieval.readers.tables import Row, table_blocks
from retrieval.readers.workbooks.cell_formats import shown
from retrieval.text.language import detect_language

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_SLIDES = Extraction(0.85, "slides")
_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_SAME_HEIGHT = 180_000  # half a centimetre


def read_pptx(data: bytes) -> Reading:
    with opened(data) as package:
        slides = Presentation(BytesIO(data)).slides
        limits.check_pages(len(slides), gettext("slides"))
        blocks, hidden, pictures = [], [], []
        for number, slide in enumerate(slides, 1):
            if slide.element.get("show") in ("0", "false"):
                hidden.append(number)
                continue
            found = list(_slide(slide))
            if not any(block.text for block in found) and slide.element.find(".//{*}pic") is not None:
                pictures.append(number)
            blocks += [replace(block, location={"slide": number}, extraction=_SLIDES) for block in found]
        missed = {
            gettext("Hidden slides were left out"): hidden,
            gettext("Slides with only pictures were not read"): pictures,
        }
        return with_properties(
            Reading(blocks, blocks[0].text if blocks else "", warning=left_out(missed)), package
        )


def _slide(slide: Slide) -> Iterator[Block]:
    title = slide.shapes.title
    heading = " ".join(title.text_frame.text.split()) if title is not None else ""
    # A long title states the slide's finding.
    yield Block(heading, "heading", level=1, starts_chunk=True, states=len(heading.split()) > 6)
    yield from _shapes(shape for shape in slide.shapes if shape != title)
    if slide.has_notes_slide and slide.notes_slide.notes_placeholder is not None:
        yield from _paragraphs(slide.notes_slide.notes_placeholder.element)


def _shapes(shapes: Iterable[Any]) -> Iterator[Block]:
    for shape in _in_reading_order(shapes):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from table_blocks(list(_rows(shape.table)))
        elif getattr(shape, "has_chart", False):
            yield from _chart(parse(shape.chart_part.blob))
        elif (diagram := shape.element.find(".//{*}relIds")) is not None:  # SmartArt
            yield from _paragraphs(parse(shape.part.related_part(diagram.get(f"{_R}dm")).blob))
        elif not (shape.is_placeholder and shape.placeholder_format.type in _FURNITURE):
            yield from _paragraphs(shape.element)


def _in_reading_order(shapes: Iterable[Any]) -> list[Any]:
    """From top to bottom, except that boxes stacked in columns are read column by column."""
    rows: list[list[Any]] = []
    for shape in sorted(shapes, key=lambda shape: shape.top or 0):
        if not rows or (shape.top or 0) - (rows[-1][0].top or 0) > _SAME_HEIGHT:
            rows.append([])
        rows[-1].append(shape)
    ordered: list[Any] = []
    for width, alike in groupby((sorted(row, key=lambda shape: shape.left or 0) for row in rows), len):
        grid = list(alike)
        is_list_of_pairs = width == 2 and len(grid) > 2
        ordered += [shape for run in (grid if is_list_of_pairs else zip(*grid, strict=True)) for shape in run]
    return ordered


def _paragraphs(element: _Element) -> Iterator[Block]:
    for paragraph in element.iter(f"{_A}p"):
        nodes = paragraph.iter(f"{_A}t", f"{_A}br")
        text = "".join("\n" if node.tag == f"{_A}br" else _unless_struck(node) for node in nodes)
        nested = paragraph.find(f"{_A}pPr[@lvl]")
        is_item = nested is not None or paragraph.find(f".//{_A}buChar") is not None
        level = "" if nested is None else nested.get("lvl")
        depth = int(level) if level in list("12345678") else 0
        yield from (
            Block(line, "item" if is_item else "paragraph", depth=depth) for line in typed_lines(text)
        )


def _unless_struck(text: _Element) -> str:
    formats = text.getparent().find(f"{_A}rPr")
    return "" if formats is not None and formats.get("strike", "noStrike") != "noStrike" else text.text or ""


def _rows(table: Any) -> Iterator[Row]:
    above: list[str | None] = []
    for number, row in enumerate(table.rows):
        cells: list[str | None] = []
        for column, cell in enumerate(row.cells):
            if cell._tc.hMerge:
                cells.append(None)
            else:
                cells.append(above[column] if cell._tc.vMerge and above else " ".join(cell.text.split()))
        yield Row(cells, marked=number == 0 and table.first_row)
        above = cells


def _chart(chart: _Element) -> Iterator[Block]:
    """The figures that the chart draws, one row for each category."""
    yield from _paragraphs(chart)
    language = detect_language(" ".join(chart.itertext("{*}v", "{*}t")))
    rows: dict[tuple[str, str], list[str]] = {}
    for series in chart.iter("{*}ser"):
        name = series.findtext("{*}tx//{*}v", "")
        labels = _points(series, "cat", language) or _points(series, "xVal", language)
        for index, figure in (_points(series, "val", language) or _points(series, "yVal", language)).items():
            rows.setdefault((index, labels.get(index, "")), []).append(
                f"{name}: {figure}" if name else figure
            )
    for (_, label), figures in rows.items():
        yield Block("; ".join(filter(None, [label, *figures])), "row")


def _points(series: _Element, axis: str, language: str) -> dict[str, str]:
    code = series.findtext(f"{{*}}{axis}//{{*}}formatCode")
    points: dict[str, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        text = point.findtext("{*}v", "")
        is_number = code and text.lstrip("-")[:1].isdigit()
        points.setdefault(point.get("idx"), shown(float(text), code, language) if is_number else text)
    return points
