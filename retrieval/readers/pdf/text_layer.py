"""A program that prints a PDF's words and ruled lines as JSON: `text_layer.py FILE MEMORY_MB`.

It runs alone, under limits, because a small PDF can unpack to gigabytes or crash the parser. The first line
describes the file, and each later one a page, upright and in points from the top left.
"""

import json
import math
import resource
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from ctypes import addressof, c_float, c_int, c_uint, c_ulong, cast, create_string_buffer
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any
from unicodedata import category

import pypdfium2 as pdfium
from pypdfium2 import raw

SECONDS_A_PAGE = 20
_MOST_SHAPES = 20_000
_THICKEST_RULE = 3
_LETTERS_A_LINE = 150
_LINE_END_HYPHENS = (2, 0xFFFE)
_ACCENTS = {"´": "\u0301", "`": "\u0300", "˜": "\u0303", "ˆ": "\u0302", "¨": "\u0308", "¸": "\u0327"}
_ACCENTS |= {"˘": "\u0306", "ˇ": "\u030c"}
_ACCENT_CODES = set(map(ord, _ACCENTS))
_BOXES = set("☐☑☒□❏❐❑❒✓✔✗✘")
_SMALLEST_FRAME, _LARGEST_FRAME = 5, 24  # of a tick box

Box = tuple[float, float, float, float]


@dataclass
class _Style:
    font: str = ""
    invisible: bool = False
    ink: tuple[float, float, str] = (0, 1, "")  # lightness, opacity and tag

    @property
    def is_symbols(self) -> bool:
        return "dingbats" in self.font or "wingdings" in self.font


@dataclass
class _Letter:
    index: int
    text: str
    box: Box
    after_space: bool
    style: _Style

    @property
    def stands_alone(self) -> bool:
        return self.text in _BOXES or self.style.is_symbols


def turned(box: Box, angle: int) -> Box:
    """Maps a box from the PDF's axes to those in which text at that angle runs right and lines go down."""
    left, bottom, right, top = box
    if angle == 90:
        return -top, -right, -bottom, -left
    if angle == 180:
        return -right, bottom, -left, top
    if angle == 270:
        return bottom, left, top, right
    return left, -top, right, -bottom


def tag_of(drawn: Any) -> str:
    """Whether the object is marked as an "Artifact", or as "Pagination": a header, footer or watermark."""
    name, length = create_string_buffer(64), c_ulong()
    wide = cast(name, raw.FPDF_WIDESTRING)
    for index in range(raw.FPDFPageObj_CountMarks(drawn)):
        mark = raw.FPDFPageObj_GetMark(drawn, index)
        raw.FPDFPageObjMark_GetName(mark, wide, len(name), length)
        if name.raw[: length.value].replace(b"\0", b"") == b"Artifact":
            # The library tells only that there is a subtype, and not which.
            return "Pagination" if raw.FPDFPageObjMark_GetParamValueType(mark, b"Subtype") else "Artifact"
    return ""


def styles_of(page: pdfium.PdfPage) -> dict[int, _Style]:
    """The style of each text object, by its address. A group's opacity and tag hold for all within it."""
    styles, groups = {}, [(1.0, "")]
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM]):
        is_group = drawn.type == raw.FPDF_PAGEOBJ_FORM
        mode = raw.FPDFTextObj_GetTextRenderMode(drawn)
        is_outline = mode == raw.FPDF_TEXTRENDERMODE_STROKE
        red, green, blue, alpha = colour = c_uint(), c_uint(), c_uint(), c_uint(255)
        (raw.FPDFPageObj_GetStrokeColor if is_outline else raw.FPDFPageObj_GetFillColor)(drawn, *colour)
        opacity, tag = groups[drawn.level]
        opacity, tag = min(opacity, alpha.value / 255), tag or tag_of(drawn)
        if is_group:
            groups[drawn.level + 1 :] = [(opacity, tag)]
            continue
        lightness = 1 - opacity * (1 - (0.3 * red.value + 0.59 * green.value + 0.11 * blue.value) / 255)
        styles[addressof(drawn.raw.contents)] = _Style(
            drawn.get_font().get_base_name(errors="replace").lower(),
            mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
            (round(lightness, 2), round(opacity, 2), tag),
        )
    return styles


def letters_by_angle(text: pdfium.PdfTextPage, styles: dict[int, _Style]) -> dict[int, list[_Letter]]:
    letters: dict[int, list[_Letter]] = {}
    rectangle, after_space = raw.FS_RECTF(), False
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        character = "-" if code in _LINE_END_HYPHENS else chr(code) if code < 0x110000 else "\ufffd"
        if character.isspace():
            # The library adds a line break at each raised or lowered character, and spaces around accents.
            if not raw.FPDFText_IsGenerated(text, index):
                after_space = True
            elif character == " ":
                beside = (raw.FPDFText_GetUnicode(text, index + step) for step in (-1, 1))
                after_space = _ACCENT_CODES.isdisjoint(beside)
            continue
        is_unknown = raw.FPDFText_HasUnicodeMapError(text, index) == 1 and code not in _LINE_END_HYPHENS
        if is_unknown or category(character) in ("Cc", "Cs"):
            character = "\ufffd"
        angle = round(math.degrees(raw.FPDFText_GetCharAngle(text, index)) / 15) * 15 % 360
        raw.FPDFText_GetLooseCharBox(text, index, rectangle)
        box = turned((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), angle)
        drawn = raw.FPDFText_GetTextObject(text, index)
        style = styles.get(addressof(drawn.contents) if drawn else 0) or _Style()
        letters.setdefault(angle, []).append(_Letter(index, character, box, after_space, style))
        after_space = False
    return letters


def with_accents(letters: list[_Letter]) -> list[_Letter]:
    """Joins accents to their letters. TeX draws each as a separate character, at times later in the line."""
    kept = []
    for place, letter in enumerate(letters):
        near = letters[max(place - _LETTERS_A_LINE, 0) : place + 3] if letter.text in _ACCENTS else []
        if under := next((each for each in near if is_under(each, letter)), None):
            under.text = under.text.replace("ı", "i") + _ACCENTS[letter.text]
            under.after_space |= letter.after_space and under.index > letter.index
        else:
            kept.append(letter)
    return kept


def is_under(letter: _Letter, accent: _Letter) -> bool:
    left, top, right, bottom = letter.box
    x, y = (accent.box[0] + accent.box[2]) / 2, (accent.box[1] + accent.box[3]) / 2
    return left < x < right and top < y < bottom and letter.text.isalpha() and letter.text not in _ACCENTS


def words_of(letters: list[_Letter]) -> Iterator[list[_Letter]]:
    word: list[_Letter] = []
    for letter in with_accents(letters):
        if word:
            left, top, right, bottom = word[-1].box
            height = max(bottom - top, letter.box[3] - letter.box[1])
            beside = left - 0.3 * height <= letter.box[0] <= right + 0.13 * height
            is_apart = letter.after_space or letter.stands_alone or word[-1].stands_alone
            is_over = (
                abs(letter.style.ink[0] - word[-1].style.ink[0]) > 0.3
                and letter.box[0] < right - 0.2 * height
            )
            if is_apart or is_over or not beside or abs(letter.box[3] - bottom) > 0.7 * height:
                yield word
                word = []
            elif (
                letter.text.isdigit()
                and letter.box[3] < bottom - 0.25 * height
                and letter.box[3] - letter.box[1] < height
            ):
                letter.text = f"^{letter.text}"  # or R$ 500 with footnote 1 would read R$ 5001
        word.append(letter)
    if word:
        yield word


def described(word: list[_Letter], text: pdfium.PdfTextPage) -> dict[str, Any]:
    index, matrix = word[0].index, raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    style = word[0].style
    size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
    left, top, _, bottom = word[0].box
    return {
        "text": "".join(letter.text for letter in word),
        "box": (left, top, max(letter.box[2] for letter in word), bottom),
        "size": size if 0.4 * size < bottom - top < 2 * size else bottom - top,
        "bold": any(mark in style.font for mark in ("bold", "black", "-medi", "cmbx")),
        **vars(style),
        **({"code": chr(raw.FPDFText_GetUnicode(text, index) & 0xFFFF)} if style.is_symbols else {}),
    }


def shapes_of(page: pdfium.PdfPage) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Images and paths, each with the matrix that puts it on the page."""
    matrices = [pdfium.PdfMatrix()]
    kinds = [raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM]
    for shape in islice(page.get_objects(kinds), _MOST_SHAPES):
        matrices[shape.level + 1 :] = [shape.get_matrix().multiply(matrices[shape.level])]
        if shape.type != raw.FPDF_PAGEOBJ_FORM:
            yield shape, matrices[-1]


def rules_of(path: Any, matrix: pdfium.PdfMatrix) -> Iterator[Box]:
    """Level and upright strokes, and filled shapes thin enough to look like one."""
    strokes: list[list[tuple[float, float]]] = [[]]
    x, y = c_float(), c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_SHAPES)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            strokes.append([])
        strokes[-1].append(matrix.on_point(x.value, y.value))
    fill, stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroked)
    for points in filter(None, strokes):
        for part in pairwise(points) if stroked.value else [points]:
            xs, ys = zip(*part, strict=True)
            thickness, length = sorted([max(xs) - min(xs), max(ys) - min(ys)])
            if thickness <= _THICKEST_RULE < length:
                yield min(xs), min(ys), max(xs), max(ys)


def frames_of(path: Any, matrix: pdfium.PdfMatrix) -> Iterator[Box]:
    """The path's bounds, if it is a square or circle of the size of a tick box."""
    if 4 <= (count := raw.FPDFPath_CountSegments(path)) <= 20:
        x, y, points = c_float(), c_float(), []
        for index in range(count):
            raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path, index), x, y)
            points.append(matrix.on_point(x.value, y.value))
        xs, ys = zip(*points, strict=True)
        short, long = sorted([max(xs) - min(xs), max(ys) - min(ys)])
        if short >= _SMALLEST_FRAME and long <= min(_LARGEST_FRAME, 1.3 * short):
            yield min(xs), min(ys), max(xs), max(ys)


def read_page(page: pdfium.PdfPage) -> dict[str, Any]:
    with closing(page.get_textpage()) as text:
        letters = letters_by_angle(text, styles_of(page))
        counts = Counter({angle: len(found) for angle, found in letters.items() if angle % 90 == 0})
        upright = max(counts, key=counts.__getitem__, default=0)
        words = [described(word, text) for word in words_of(letters.pop(upright, []))]
    asides = [
        " ".join("".join(letter.text for letter in word) for word in words_of(found))
        if angle % 90 == 0
        else "".join(" " * letter.after_space + letter.text for letter in found)
        for angle, found in letters.items()
    ]
    box = left, top, right, bottom = turned(page.get_bbox(), upright)
    rules: list[Box] = []
    frames: list[Box] = []
    pictured, paths = 0.0, 0
    for shape, matrix in shapes_of(page):
        if shape.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictured += abs(matrix.a * matrix.d - matrix.b * matrix.c) / max(
                (right - left) * (bottom - top), 1
            )
        else:
            paths += raw.FPDFPath_CountSegments(shape)
            rules += [turned(rule, upright) for rule in rules_of(shape, matrix)]
            frames += [turned(frame, upright) for frame in frames_of(shape, matrix)]
    return {
        "box": box,
        "words": words,
        "asides": asides,
        "rules": rules,
        "frames": frames,
        "angle": upright,
        "pictured": pictured,
        "paths": paths,
    }


def with_annotations(document: pdfium.PdfDocument, index: int) -> tuple[pdfium.PdfPage, bool]:
    """The page with its signatures and notes drawn in, and whether it has fields, which `fields.py` reads."""
    page = document[index]
    kinds, has_fields = set(), False
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind, name = raw.FPDFAnnot_GetSubtype(annotation), create_string_buffer(16)
        raw.FPDFAnnot_GetStringValue(annotation, b"FT", cast(name, raw.FPDF_WIDESTRING), len(name))
        if kind == raw.FPDF_ANNOT_WIDGET and name.raw.replace(b"\0", b"") != b"Sig":
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
            has_fields = True
        else:
            kinds.add(kind)
        raw.FPDFPage_CloseAnnot(annotation)
    if kinds & {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STRIKEOUT}:
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        page = document[index]
    return page, has_fields


def main(path: str, megabytes: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (int(megabytes) * 2**20,) * 2)
    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        print(json.dumps({"locked": error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)}))
        return
    stated = {}
    for name in ("Title", "Author", "ModDate", "CreationDate"):
        with suppress(UnicodeError):
            stated[name] = document.get_metadata_value(name).replace("\0", "")
    print(json.dumps({"pages": len(document), **stated}), flush=True)
    for index in range(len(document)):
        signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
        try:
            page, has_fields = with_annotations(document, index)
            with closing(page):
                print(json.dumps({**read_page(page), "has_fields": has_fields}), flush=True)
        except pdfium.PdfiumError:
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
