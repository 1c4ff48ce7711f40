import zlib
from io import BytesIO

import pytest
from reportlab.lib.utils import ImageReader
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, Table

from retrieval.readers import pdf, read
from retrieval.readers.base import Unreadable
from tests.support.office_files import GRID, STYLES, drawn_pdf, flowing_pdf, pdf_file, picture_of, texts

FACT = "A licitação de março custou R$ 1.234,56 e não será repetida."
ROWS = [["Item", "Preço", "Prazo"], ["Cadeira", "450,00", "10 dias"], ["Armário", "1.200,50", "30 dias"]]
ROW = "Item: Armário; Preço: 1.200,50; Prazo: 30 dias"


def running(canvas, document):
    canvas.drawString(72, 810, "Ipê Engenharia - uso interno")
    canvas.drawString(280, 30, f"Página {document.page} de 9")


def typed(*placed):
    return lambda canvas: [canvas.drawString(x, y, text) for x, y, text in placed]


def scanned(picture):
    return lambda canvas: canvas.drawImage(ImageReader(picture), 0, 0, 595, 842, preserveAspectRatio=True)


def test_two_columns_are_read_down_and_sentences_cross_pages_whole():
    sentences = [
        f"A regra número {n} vale para todas as filiais da região e não admite exceção." for n in range(150)
    ]
    file = BytesIO()
    frames = [Frame(left, 72, 225, 700) for left in (60, 300)]
    document = BaseDocTemplate(file, pageTemplates=[PageTemplate(frames=frames, onPage=running)])
    document.build([Paragraph(" ".join(sentences[n : n + 10])) for n in range(0, 150, 10)])
    blocks = [block for block in read("a.pdf", file.getvalue()).blocks if block.text]
    assert " ".join(block.text for block in blocks[:-1]) == " ".join(sentences)
    assert all(block.text.endswith("exceção.") for block in blocks[:-1])
    assert blocks[-2].location == {"page": 3}
    assert blocks[-1].text == "Ipê Engenharia - uso interno"


def test_columns_written_line_by_line_are_still_read_down():
    left = ["o contrato vale por dois anos e", "pode ser renovado uma vez se", "as partes assim o quiserem."]
    right = [
        "a multa por atraso é de dois",
        "por cento ao mês e incide sobre",
        "o valor total da nota fiscal.",
    ]
    placed = [(x, 600 - 14 * n, side[n]) for n in range(3) for x, side in ((72, left), (300, right))]
    assert texts("a.pdf", drawn_pdf(typed(*placed))) == [" ".join(left), " ".join(right)]


@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize(
    "style",
    [
        GRID,
        [],
        [("INNERGRID", (0, 0), (-1, -1), 0.5, "black")],
        [("LINEAFTER", (0, 0), (-1, -1), 1, "black"), ("BOX", (0, 0), (-1, -1), 1, "black")],
    ],
    ids=["ruled", "unruled", "open", "columns"],
)
def test_a_long_table_keeps_its_headers_on_every_page(style, repeated):
    rows = [[f"Peça {n}", "" if n % 7 == 3 else "Caixa com dez", f"{n},50"] for n in range(100)]
    table = Table(
        [["Item", "Embalagem", "Preço"], *rows],
        style=[*style, ("ALIGN", (2, 1), (2, -1), "RIGHT")],
        colWidths=130,
        repeatRows=repeated,
    )
    found = [block for block in read("a.pdf", flowing_pdf([table], running)).blocks if block.kind == "row"]
    assert [block.text for block in found] == [
        f"Item: {item}; {f'Embalagem: {box}; ' * bool(box)}Preço: {price}" for item, box, price in rows
    ]
    assert found[-1].location == {"page": 3}


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
def test_wrapped_cells_stay_in_their_row(style, alignment):
    rows = [
        ["Viagem", "Exige a aprovação do gerente da área com dez dias de antecedência", "R$ 900,00"],
        ["Curso", "Exige matrícula em uma escola da lista do setor de pessoal", "R$ 300,00"],
        ["Táxi", "Livre", "R$ 50,00"],
    ]
    cells = [[Paragraph(text) for text in row] for row in [["Despesa", "Regra", "Teto"], *rows]]
    table = Table(cells, colWidths=[80, 150, 90], style=[*style, ("VALIGN", (0, 0), (-1, -1), alignment)])
    assert texts("a.pdf", flowing_pdf([table])) == [
        f"Despesa: {a}; Regra: {b}; Teto: {c}" for a, b, c in rows
    ]


def test_merged_cells_head_their_columns_and_rows():
    rows = [["Região", "Vendas", ""], ["", "Meta", "Real"], ["Sul", "10", "12"], ["", "20", "19"]]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 2), (0, 3))]
    found = texts("a.pdf", flowing_pdf([Table(rows, style=GRID + spans)]))
    assert found[-1] == "Região: Sul; Vendas / Meta: 20; Vendas / Real: 19"


def test_marks_on_the_page_do_not_change_its_figures():
    def watermark(canvas, document):
        canvas.rotate(45)
        canvas.drawString(400, 100, "NÃO COPIAR")
        canvas.rotate(-45)

    story = [
        Paragraph("O teto é de <strike>R$ 300</strike> R$ 500<super size=6>1</super> por <u>dia útil</u>.")
    ]
    reading = read("a.pdf", flowing_pdf(story, watermark))
    assert [block.text for block in reading.blocks if block.text] == [
        "O teto é de R$ 500^1 por dia útil.",
        "NÃO COPIAR",
    ]
    assert "Struck-out" in reading.warning


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_page_drawn_sideways_is_read_upright(angle):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        typed((-100, 0, "Primeira linha."), (-100, -40, "Segunda linha."))(canvas)

    assert texts("a.pdf", drawn_pdf(draw)) == ["Primeira linha.", "Segunda linha."]


def test_filled_fields_and_drawn_accents_are_read_and_invisible_text_is_not():
    def draw(canvas):
        typed((72, 600, "Nome:"), (72, 500, "n"), (79.5, 500, "˜"), (78.7, 500, "ao pago."))(canvas)
        canvas.acroForm.textfield(value="Ana Lima", x=112, y=594, height=18, borderWidth=0)
        canvas.drawString(72, 400, "Ninguém vê isto.", mode=3)

    assert texts("a.pdf", drawn_pdf(draw)) == ["Nome: Ana Lima", "na\u0303o pago."]


def test_title_author_and_date():
    story = [Paragraph("Política de viagens", STYLES["Title"]), Paragraph(FACT)]
    reading = read("a.pdf", flowing_pdf(story, title="Modelo antigo", author="Ana Lima", invariant=True))
    assert (reading.title, reading.author, reading.published_at.year) == (
        "Política de viagens",
        "Ana Lima",
        2000,
    )


def test_an_encrypted_file_says_so():
    with pytest.raises(Unreadable, match="password"):
        read("a.pdf", pdf_file("Compras", FACT, ROWS, encrypt="segredo"))


def test_too_many_pages_or_scans_are_refused(settings):
    settings.LASTRO_MAX_PAGES, settings.LASTRO_MAX_SCANNED_PAGES = 2, 1
    scan = scanned(picture_of(drawn_pdf(typed())))
    with pytest.raises(Unreadable, match="LASTRO_MAX_PAGES"):
        read("a.pdf", drawn_pdf(*[typed((72, 600, FACT))] * 3))
    with pytest.raises(Unreadable, match="LASTRO_MAX_SCANNED_PAGES"):
        read("a.pdf", drawn_pdf(scan, scan))


def swelling_pdf(megabytes):
    packer = zlib.compressobj()
    stream = (
        b"".join(packer.compress(b"BT/F 9 Tf(a)Tj ET " * 2**16) for _ in range(megabytes)) + packer.flush()
    )
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream endobj\n"
        b"trailer<</Root 1 0 R>>\n%%%%EOF"
    ) % (len(stream), stream)


def test_a_page_that_outgrows_its_memory_fails_alone(settings):
    settings.LASTRO_MAX_UNPACKED_MB = 40
    assert texts("a.pdf", drawn_pdf(typed((72, 600, FACT)))) == [FACT]
    with pytest.raises(Unreadable, match="Page 1 .* 120 MB"):
        read("a.pdf", swelling_pdf(30))


def test_without_ocr_a_scan_says_so(monkeypatch):
    monkeypatch.setattr(pdf, "has_ocr", lambda: False)
    scan = scanned(picture_of(drawn_pdf(typed((72, 600, FACT)))))
    with pytest.raises(Unreadable, match="is a scan, and OCR is not installed"):
        read("a.pdf", drawn_pdf(lambda canvas: (scan(canvas), canvas.drawString(72, 20, "Assinado por Ana"))))
    assert read("a.pdf", drawn_pdf(typed((72, 600, FACT)), scan)).warning.endswith("were not read: 2.")


@pytest.mark.slow
def test_a_crooked_scan_is_read_with_its_accents_and_table_and_scores_lower():
    picture = picture_of(pdf_file("Compras", FACT, ROWS), angle=1.5)
    first, *rest = read("a.pdf", drawn_pdf(typed((72, 600, "Capa do processo.")), scanned(picture))).blocks
    assert {FACT, ROW} <= {block.text for block in rest if block.location == {"page": 2}}
    assert rest[0].extraction.method == "ocr"
    assert 0.6 < rest[0].extraction.quality < first.extraction.quality


def test_a_wide_table_under_two_columns_is_in_neither():
    left = ["O contrato vale por dois anos e", "pode ser renovado uma vez se", "as partes assim o quiserem."]
    right = ["A multa por atraso é de dois", "por cento ao mês e incide sobre", "o valor total da nota."]
    prose = [(x, 600 - 14 * n, side[n]) for x, side in ((72, left), (300, right)) for n in range(3)]
    rows = [("Despesa", "Teto"), ("Táxi", "50,00"), ("Hotel", "400,00")]
    table = [
        (x, 520 - 18 * n, cell) for n, row in enumerate(rows) for x, cell in zip((72, 300), row, strict=True)
    ]
    assert texts("a.pdf", drawn_pdf(typed(*prose, *table))) == [
        " ".join(left),
        " ".join(right),
        "Despesa: Táxi; Teto: 50,00",
        "Despesa: Hotel; Teto: 400,00",
    ]
