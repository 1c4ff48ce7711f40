"""What every reader promises. A new kind of file joins `SAMPLES`."""

import struct
from functools import cache
from io import BytesIO
from zipfile import ZIP_STORED, ZipFile

import pytest
import xlwt

from retrieval.chunks import cut_into_pieces
from retrieval.readers import READERS, read
from retrieval.readers.base import Unreadable
from retrieval.readers.formats import PICTURES
from tests.support.mail_files import compound_file, eml, mbox, msg
from tests.support.office_files import pdf_file, saved, slides_file, with_part, word_file, workbook, zip_file
from trust.explanations import _EXTRACTION

HEADING = "Compras"
FACT = "A licitação de março custou R$ 1.234,56."
ROWS = [["Item", "Preço", "Prazo"], ["Cadeira", "450,00", "10 dias"], ["Armário", "1.200,50", "30 dias"]]
ROW = "Item: Armário; Preço: 1.200,50; Prazo: 30 dias"


def _markdown():
    lines = ["|".join(row) for row in [ROWS[0], ["---"] * 3, *ROWS[1:]]]
    return "\n".join([f"# {HEADING}", "", FACT, "", *lines]).encode()


def _html():
    rows = "".join(f"<tr><td>{'<td>'.join(row)}" for row in ROWS)
    return f"<h1>{HEADING}</h1><p>{FACT}</p><table>{rows}</table>".encode()


def _delimited(delimiter):
    return "\r\n".join([FACT, *map(delimiter.join, ROWS)]).encode("cp1252")


def _open_document(kind, body):
    rows = "".join(
        "<table:table-row>"
        + "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in row)
        + "</table:table-row>"
        for row in ([] if body else [[FACT]]) + ROWS
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    inside = f'<office:{kind}>{body}<table:table table:name="A">{rows}</table:table></office:{kind}>'
    content = (
        f"<office:document-content {spaces}><office:body>{inside}</office:body></office:document-content>"
    )
    return zip_file(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}, ZIP_STORED
    )


def _odt():
    return _open_document("text", f'<text:h text:outline-level="1">{HEADING}</text:h><text:p>{FACT}</text:p>')


def _rtf():
    cells = [r"\trowd\cellx1\cellx2\cellx3\intbl " + r"\cell ".join([*row, r"\row"]) for row in ROWS]
    return rf"{{\rtf1\ansi{{\b {HEADING}\par}}{FACT}\par{''.join(cells)}}}".encode("cp1252")


def _xls():
    book, file = xlwt.Workbook(), BytesIO()
    sheet = book.add_sheet("A")
    for number, row in enumerate([[FACT], *ROWS]):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    book.save(file)
    return file.getvalue()


# By suffixes: how to make a file that states FACT, and what a citation of it points to.
SAMPLES = {
    ("", ".txt", ".text", ".md", ".markdown"): (_markdown, {"heading", "line"}),
    (".html", ".htm"): (_html, {"heading"}),
    (".docx",): (lambda: word_file(HEADING, FACT, ROWS), {"heading"}),
    (".pptx",): (lambda: slides_file(HEADING, FACT, ROWS), {"heading", "slide"}),
    (".pdf",): (lambda: pdf_file(HEADING, FACT, ROWS), {"heading", "page"}),
    (".xlsx", ".xlsm"): (lambda: saved(workbook([[FACT], *ROWS])), {"sheet", "row"}),
    (".odt",): (_odt, {"heading"}),
    (".rtf",): (_rtf, {"heading"}),
    (".xls",): (_xls, {"sheet", "row"}),
    (".ods",): (lambda: _open_document("spreadsheet", ""), {"sheet", "row"}),
    (".csv",): (lambda: _delimited(";"), {"row"}),
    (".tsv",): (lambda: _delimited("\t"), {"row"}),
    (".zip",): (lambda: zip_file({"Wiki/a.md": _markdown()}), {"heading"}),
    (".eml",): (lambda: eml(html=_html().decode()), {"message"}),
    (".mbox",): (lambda: mbox(eml(FACT)), {"message"}),
    (".msg",): (lambda: msg(FACT), {"message"}),
    (".vtt",): (lambda: f"WEBVTT\n\n00:01.000 --> 00:04.000\n<v Ana>{FACT}".encode(), {"time", "speaker"}),
    (".srt",): (lambda: f"1\n00:00:01,000 --> 00:00:04,000\nAna: {FACT}".encode(), {"time", "speaker"}),
}
WITH_TABLES = [".txt", ".md", ".html", ".docx", ".pptx", ".pdf", ".xlsx", ".csv", ".tsv", ".eml"]
WITH_TABLES += [".odt", ".rtf", ".xls", ".ods", ".zip"]
BINARY = [".docx", ".pptx", ".xlsx", ".pdf", ".odt", ".ods", ".rtf", ".xls", ".zip"]
WITHOUT_OCR = [suffix for suffix in READERS if suffix not in PICTURES]  # test_images.py has the others


@cache
def sample(suffix):
    [(make, place)] = [entry for suffixes, entry in SAMPLES.items() if suffix in suffixes]
    return make(), place


@cache
def pieces(suffix):
    reading = read(f"a{suffix.upper()}", sample(suffix)[0])
    inner = [block for part in reading.parts for block in read(part.name, part.data).blocks]
    return list(cut_into_pieces(reading.blocks + inner))


@pytest.mark.parametrize("suffix", WITHOUT_OCR)
def test_text_comes_whole_with_its_place_and_an_explained_quality(suffix):
    [piece] = [piece for piece in pieces(suffix) if FACT in piece.text]
    assert set(piece.location) >= sample(suffix)[1]
    assert 0 < piece.extraction.quality <= 0.95
    assert piece.extraction.method in _EXTRACTION


@pytest.mark.parametrize("suffix", WITH_TABLES)
def test_a_row_is_one_sentence_with_its_headers(suffix):
    assert ROW in [piece.text[each.start : each.end] for piece in pieces(suffix) for each in piece.sentences]


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("data", [b"", b" \r\n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\0\0"])
def test_an_empty_file_or_a_picture_is_refused(suffix, data):
    with pytest.raises(Unreadable):
        read(f"a{suffix}", data)


@pytest.mark.parametrize("suffix", BINARY)
@pytest.mark.parametrize("share", [0.1, 0.6, 0.99])
def test_a_cut_off_file_says_so(suffix, share):
    data = sample(suffix)[0][: -512 if suffix == ".xls" else None]  # its last sector is mostly padding
    with pytest.raises(Unreadable, match="cut off"):
        read(f"a{suffix}", data[: int(len(data) * share)])


@pytest.mark.parametrize("actual", BINARY)
@pytest.mark.parametrize("named", [*BINARY, ".txt", ".csv", ".html"])
def test_a_misnamed_file_is_told_its_name(actual, named):
    if actual != named and (named, actual) != (".xls", ".xlsx"):
        with pytest.raises(Unreadable, match=f"end in {actual}"):
            read(f"a{named}", sample(actual)[0])


@pytest.mark.parametrize(
    ("name", "stream", "cause"),
    [
        ("a.xlsx", "EncryptedPackage", "password"),
        ("a.xlsx", "Workbook", "end in .xls\\."),
        ("a.doc", "WordDocument", "save it as .docx"),
        ("a.docx", "WordDocument", "save it as .docx"),
        ("a.ppt", "PowerPoint Document", "save it as .pptx"),
    ],
)
def test_an_encrypted_or_old_office_file_says_so(name, stream, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, compound_file({stream: b"x"}))


def test_a_small_file_of_too_many_elements_is_refused(settings):
    settings.LASTRO_MAX_UNPACKED_MB = 10
    crowded = {
        "a.docx": with_part(sample(".docx")[0], "word/document.xml", lambda xml: xml + b"<p/>" * 100_001),
        "a.xlsx": with_part(
            sample(".xlsx")[0], "xl/worksheets/sheet1.xml", lambda xml: xml + b"<c/>" * 100_001
        ),
        "a.html": b"<p>a" * 100_001,
        "a.txt": b"- a\n" * 20_001,
    }
    for name, data in crowded.items():
        with pytest.raises(Unreadable, match="(tags of markup|lines)\\. Split"):
            read(name, data)


def test_a_part_that_understates_its_size_is_refused():
    name, honest = "word/document.xml", sample(".docx")[0]
    swollen = with_part(honest, name, lambda xml: xml + b" " * 2**20)
    small, large = (ZipFile(BytesIO(data)).getinfo(name) for data in (honest, swollen))
    true, false = (
        struct.pack("<3I", each.CRC, large.compress_size, each.file_size) for each in (large, small)
    )
    with pytest.raises(Unreadable, match="damaged"):
        read("a.docx", swollen.replace(true, false))
