"""Small Word, PowerPoint, Excel and PDF files, built as the tests need them."""

import zipfile
from io import BytesIO

import docx
import openpyxl
import pptx
import pypdfium2
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from retrieval.readers import read

STYLES = getSampleStyleSheet()
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


def texts(name, data, kind=None):
    return [block.text for block in read(name, data).blocks if block.text and kind in (None, block.kind)]


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def with_part(data, name, change):
    """The same Office file with one part rewritten."""
    file = BytesIO()
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if part == name else old.read(part))
    return file.getvalue()


def _fill(table, rows):
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text


def word_file(heading, text, rows):
    document = docx.Document()
    document.add_heading(heading)
    document.add_paragraph(text)
    _fill(document.add_table(len(rows), len(rows[0])), rows)
    return saved(document)


def slides_file(heading, text, rows):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = heading, text
    _fill(slide.shapes.add_table(len(rows), len(rows[0]), 0, 5_000_000, 8_000_000, 900_000).table, rows)
    return saved(deck)


def workbook(rows, title="Sheet"):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    return book


def flowing_pdf(story, on_page=lambda canvas, document: None, **options):
    file = BytesIO()
    SimpleDocTemplate(file, **options).build(story, onFirstPage=on_page, onLaterPages=on_page)
    return file.getvalue()


def pdf_file(heading, text, rows, **options):
    story = [Paragraph(heading, STYLES["Title"]), Paragraph(text), Table(rows, style=GRID, spaceBefore=20)]
    return flowing_pdf(story, **options)


def drawn_pdf(*pages):
    """Each page is a function that draws on the canvas."""
    canvas = Canvas(BytesIO())
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    return canvas.getpdfdata()


def picture_of(pdf, angle=0):
    return (
        pypdfium2.PdfDocument(pdf)[0].render(scale=2).to_pil().rotate(angle, expand=True, fillcolor="white")
    )


def zip_file(files, method=zipfile.ZIP_DEFLATED):
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()
