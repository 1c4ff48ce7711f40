"""Word, PowerPoint and web pages."""

from datetime import UTC, datetime

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from retrieval.chunks import cut_into_pieces
from retrieval.readers import read
from retrieval.readers.base import Unreadable
from tests.support.office_files import saved, texts, with_part, word_file


def test_word_reads_as_with_its_changes_accepted():
    document = docx.Document()
    paragraph = document.add_paragraph("O prazo é de ")
    for change in (
        "<w:del {}><w:r><w:delText>10</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>15</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    paragraph.add_run(" úteis").font.strike = True
    paragraph.add_run(" dias.")
    assert texts("a.docx", saved(document)) == ["O prazo é de 15 dias."]


def test_word_keeps_numbers_headings_footers_and_properties():
    document = docx.Document()
    document.add_heading("Viagens", 1)
    document.add_heading("Passos", 2)
    for step in ("Peça a aprovação.", "Compre a passagem."):
        document.add_paragraph(step, "List Number")
    document.sections[0].footer.paragraphs[0].text = "Revisão 4, uso interno"
    document.core_properties.author, document.core_properties.modified = "Ana Lima", datetime(2025, 3, 4)
    reading = read("a.docx", saved(document))
    steps, footer = cut_into_pieces(reading.blocks)
    assert steps.text.endswith("1. Peça a aprovação.\n2. Compre a passagem.")
    assert (steps.location, footer.location) == ({"heading": "Viagens > Passos"}, {})
    assert (reading.author, reading.published_at) == ("Ana Lima", datetime(2025, 3, 4, tzinfo=UTC))


def test_a_merged_cell_in_word_belongs_to_each_of_its_rows():
    document = docx.Document()
    table = document.add_table(3, 3)
    for cell, text in zip(
        table._cells, ["UF", "Cidade", "Diária", "PE", "Recife", "320", "", "Olinda", "280"], strict=True
    ):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert texts("a.docx", saved(document))[-1] == "UF: PE; Cidade: Olinda; Diária: 280"


def test_a_file_that_unpacks_past_the_limit_is_refused(settings):
    settings.LASTRO_MAX_UNPACKED_MB = 10
    data = with_part(word_file("a", "b", [["c"]]), "word/document.xml", lambda xml: xml + b" " * 3 * 2**20)
    with pytest.raises(Unreadable, match="LASTRO_MAX_UNPACKED_MB"):
        read("a.docx", data)


def test_slides_give_notes_and_charts_and_name_what_was_hidden():
    deck = pptx.Presentation()
    first, hidden, untitled = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (5, 5, 6))
    first.shapes.title.text, hidden.shapes.title.text = "Metas", "Rascunho"
    first.notes_slide.notes_text_frame.text = "A meta ainda não foi aprovada."
    hidden.element.set("show", "0")
    figures = CategoryChartData(number_format="0.0%")
    figures.categories = ["Norte"]
    figures.add_series("Margem de lucro", [0.125])
    untitled.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 900_000, 900_000, figures)
    reading = read("a.pptx", saved(deck))
    assert [(piece.text, piece.location) for piece in cut_into_pieces(reading.blocks)] == [
        ("Metas\nA meta ainda não foi aprovada.", {"heading": "Metas", "slide": 1}),
        ("Norte; Margem de lucro: 12,5%", {"slide": 3}),
    ]
    assert reading.warning == "Hidden slides were left out: 2."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_page_gives_what_its_reader_sees(encoding):
    page = """<nav><a href="/">Início</a></nav><script>var a</script><h1>Preços</h1>
        <p>De <s>R$ 90</s> R$ 70 por m<sup>2</sup>.<span style="display:none">Oculto</span></p>
        <ol start="3"><li>Peça<li>Pague</ol>
        <table><tr><th>UF<th>Cidade<tr><td rowspan="2">PE<td>Recife<tr><td>Olinda</table>"""
    assert texts("a.html", page.encode(encoding)) == [
        *("Preços", "De R$ 70 por m^2.", "3. Peça", "4. Pague"),
        *("UF: PE; Cidade: Recife", "UF: PE; Cidade: Olinda"),
    ]


def test_spans_cannot_swell_a_page_past_the_limit(settings):
    settings.LASTRO_MAX_ROWS = 100
    with pytest.raises(Unreadable, match="LASTRO_MAX_ROWS"):
        read("a.html", b"<table><tr>" + b"<th colspan=100 rowspan=999>a" * 20 + b"<tr><td>b" * 50)
