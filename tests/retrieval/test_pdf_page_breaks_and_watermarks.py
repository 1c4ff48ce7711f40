import pytest
from reportlab.platypus import Paragraph, Spacer, Table

from tests.support.office_files import GRID, drawn_pdf, flowing_pdf, texts

HEADER = ["Código", "Serviço", "Condições"]
LONG = (
    "Inclui a retirada das telhas antigas, a revisão do madeiramento, a limpeza das calhas e o descarte do "
    "entulho em local licenciado pela prefeitura, sempre com duas equipes. A garantia é de sete anos."
)
LINES = [
    "O depósito abre às seis e meia nos dias úteis e fecha às dezenove horas, e os",
    "visitantes assinam o livro no portão norte antes de vestir o colete amarelo",
    "que a portaria empresta a quem não trouxer o seu próprio de casa.",
]


def table_pdf(rows, style, repeated, room):
    """Only `room` points of the first page are left for the table."""
    cells = [[Paragraph(text) for text in row] for row in [HEADER, *rows]]
    style = [*style, ("VALIGN", (0, 0), (-1, -1), "TOP")]
    table = Table(
        cells, colWidths=[60, 110, 200], style=style, repeatRows=repeated, splitInRow=1, splitByRow=0
    )
    return flowing_pdf([Spacer(1, 685 - room), table])


def as_read(rows):
    return [
        "; ".join(f"{name}: {cell}" for name, cell in zip(HEADER, row, strict=True) if cell) for row in rows
    ]


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize(("room", "later"), [(76, 3), (88, 0), (100, 1)])
def test_a_row_broken_over_two_pages_is_one_row(style, repeated, room, later):
    short = [[f"S-{n}", f"Pintura {n}", f"Prazo de {n} dias."] for n in range(2, 7)]
    rows = [*short[:2], ["S-9", "Troca de telhado e de calhas", LONG], *short[2 : 2 + later]]
    assert texts("a.pdf", table_pdf(rows, style, repeated, room)) == as_read(rows)


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
@pytest.mark.parametrize(
    "opening",
    [["", "Reboco", "Prazo de 9 dias."], ["S-8", "", "conforme a tabela"], ["", "Reboco", "sob consulta"]],
)
def test_a_new_row_with_an_empty_cell_stays_apart(style, opening):
    rows = [
        ["S-1", "Pintura", "Prazo de 2 dias."],
        ["S-2", "Telhado", LONG],
        opening,
        ["S-3", "Piso", "Livre."],
    ]
    found = texts("a.pdf", table_pdf(rows, style, 1, 36 + 6 + 12 * 5 + 1))
    assert found[:2] == as_read(rows[:2])
    assert opening[-1] in found[2]


def body(canvas):
    for number, line in enumerate(LINES):
        canvas.drawString(72, 500 - 14 * number, line)


def written(text, y, size, grey=0, alpha=1, tag=""):
    def draw(canvas):
        canvas.saveState()
        canvas.addLiteral(f"{tag} BDC" if tag else "")
        canvas.setFont("Helvetica", size)
        canvas.setFillGray(grey, alpha)
        canvas.drawCentredString(297, y, text)
        canvas.addLiteral("EMC" if tag else "")
        canvas.restoreState()

    return draw


def page(*parts):
    return lambda canvas: [part(canvas) for part in parts]


@pytest.mark.parametrize(
    "look",
    [
        {"y": 480, "size": 50, "grey": 0.85},
        {"y": 480, "size": 50},
        {"y": 486, "size": 14, "alpha": 0.2},
        {"y": 486, "size": 12, "tag": "/Artifact<</Type/Pagination>>"},
        {"y": 700, "size": 12, "tag": "/Artifact<</Subtype/Watermark>>"},
        {"y": 300, "size": 60, "grey": 0.8},
    ],
)
def test_a_level_watermark_is_kept_once_and_apart(look):
    marked = page(written("USO INTERNO", **look), body)
    assert texts("a.pdf", drawn_pdf(marked, marked), "paragraph") == [*[" ".join(LINES)] * 2, "USO INTERNO"]


def test_a_watermark_stays_out_of_a_row():
    rows = [["S-1", "Pintura", "Livre."], ["S-2", "Piso", "Livre."]]
    data = flowing_pdf(
        [Table([HEADER, *rows], style=GRID)], lambda canvas, _: written("MINUTA", 725, 40, 0.8)(canvas)
    )
    assert texts("a.pdf", data) == [*as_read(rows), "MINUTA"]


def test_pale_headings_and_grey_text_stay_in_place():
    data = drawn_pdf(page(written("Regras", 525, 28, 0.6), body, written("Revisto em maio.", 440, 12, 0.7)))
    assert texts("a.pdf", data) == ["Regras", " ".join(LINES), "Revisto em maio."]
    assert texts("a.pdf", data, "heading") == ["Regras"]
