import pytest
from reportlab.platypus import Table

from retrieval.readers import read
from tests.support.office_files import GRID, drawn_pdf, flowing_pdf, texts

FONTS = {"H": "Helvetica", "Z": "ZapfDingbats", "W": "Wingdings/Encoding/WinAnsiEncoding", "V": "Wingdings2"}


def shown(x, y, text, font="H"):
    return f"BT/{font} 11 Tf {x} {y} Td({text})Tj ET "


def widget(x, y, entries, width=150, height=16):
    return f"<</Type/Annot/Subtype/Widget/Rect[{x} {y - 4} {x + width} {y - 4 + height}]{entries}>>"


def box(x, y, state):
    return widget(x, y + 2, f"/FT/Btn/T(b{x}{y})/V/{state}/AS/{state}", 12, 12)


def stream(content):
    return f"<</Subtype/Form/BBox[0 0 150 16]/Length {len(content)}>>stream\n{content}\nendstream"


def form(content, widgets=(), others=()):
    """The other objects are numbered from 5."""
    fonts = "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in FONTS.items())
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Annots[{''.join(widgets)}]"
        f"/Resources<</Font<<{fonts}>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        *others,
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("latin-1")


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("/FT/Tx/V(João)", "Valor: João"),
        ("/FT/Tx/V<FEFF0141007500630061>", "Valor: Łuca"),
        ("/FT/Tx/V(novo)/AP<</N 5 0 R>>", "Valor: novo"),
        ("/FT/Tx/V()/AP<</N 5 0 R>>", "Valor:"),
        ("/FT/Tx/V(1234.5)/AA<</F<<>>>>/AP<</N 5 0 R>>", "Valor: R$ 1.234,50"),
        ("/FT/Tx/V(12345)/AA<</F<<>>>>/AP<</N 5 0 R>>", "Valor: 12345"),
        ("/Parent 6 0 R", "Valor: herdado"),
        ("/FT/Tx/Ff 4096/V(uma linha\\re outra)", "Valor: uma linha e outra"),
        ("/FT/Ch/V(2)/Opt[[(1)(Compras)][(2)(Vendas)]]", "Valor: Vendas"),
        ("/FT/Ch/V[(A)(C)]/Opt[(A)(B)(C)]", "Valor: A, C"),
        ("/FT/Ch/V(Selecione)/Opt[(Selecione)(B)]", "Valor:"),
        ("/FT/Tx/Ff 8192/V(segredo)/AP<</N 5 0 R>>", "Valor:"),
        ("/FT/Btn/Ff 65536/AP<</N 5 0 R>>", "Valor:"),
        ("/FT/Tx/F 2/V(oculto)", "Valor:"),
    ],
)
def test_a_field_is_read_by_its_value(entries, expected):
    others = [stream(shown(2, 4, "R$ 1.234,50")), "<</FT/Tx/T(a)/V(herdado)>>"]
    assert texts("a.pdf", form(shown(72, 600, "Valor:"), [widget(200, 600, entries)], others)) == [expected]


def test_each_value_is_beside_its_own_label():
    labels = [(72, 700, "Nome"), (320, 700, "Setor"), (72, 680, "Cargo:________"), (320, 680, "Ramal")]
    labels += [(72, 630, "Cidade"), (320, 630, "Estado"), (72, 560, "Eu,"), (250, 560, "aceito os termos.")]
    values = [(120, 700, "Ana"), (370, 700, "Compras"), (110, 680, "Gerente"), (370, 680, "21")]
    values += [(72, 613, "Natal"), (320, 613, "RN"), (95, 560, "Ana Lima")]
    data = form(
        "".join(shown(*each) for each in labels), [widget(x, y, f"/FT/Tx/V({v})") for x, y, v in values]
    )
    assert texts("a.pdf", data) == [
        "Nome: Ana; Setor: Compras",
        "Cargo: Gerente; Ramal: 21",
        "Cidade: Natal; Estado: RN",
        "Eu, Ana Lima aceito os termos.",
    ]


def test_a_grid_of_fields_is_a_table():
    rows = {680: ("Hotel", "400,00"), 662: ("Jantar", "50,00")}
    fields = [
        widget(x, y, f"/FT/Tx/V({value})")
        for y, row in rows.items()
        for x, value in zip((72, 240), row, strict=True)
    ]
    assert texts("a.pdf", form(shown(73, 698, "Item") + shown(241, 698, "Custo"), fields)) == [
        "Item: Hotel; Custo: 400,00",
        "Item: Jantar; Custo: 50,00",
    ]


@pytest.mark.parametrize("offset", [-16, 34], ids=["label at the right", "label at the left"])
def test_boxes_that_share_a_line_come_before_their_own_labels(offset):
    options = [(160, "Carro", "Off"), (215, "Metro", "Yes"), (270, "Barco", "Off")]
    content = "".join(
        shown(72, y, "Transporte:") + "".join(shown(x, y, label) for x, label, _ in options)
        for y in (600, 582)
    )
    boxes = [box(x + offset, y, state) for x, _, state in options for y in (600, 582)]
    assert texts("a.pdf", form(content, boxes)) == ["Transporte: ☐ Carro ☒ Metro ☐ Barco"] * 2


def test_a_box_far_to_the_right_of_its_label():
    content = shown(72, 600, "Vale-transporte") + shown(72, 585, "Plano dental")
    found = texts("a.pdf", form(content, [box(400, 600, "Yes"), box(400, 585, "Off")]))
    assert found == ["☒ Vale-transporte", "☐ Plano dental"]


def test_a_radio_group_follows_its_value_and_not_what_was_last_drawn():
    kids = [
        widget(x, 602, f"/Parent 5 0 R/AS/{drawn}/AP<</N<</{state} 8 0 R>>>>", 12, 12)
        for x, state, drawn in ((72, "S", "S"), (172, "N", "Off"))
    ]
    others = ["<</FT/Btn/Ff 32768/V/N/Kids[6 0 R 7 0 R]>>", *kids, stream("")]
    data = form(shown(90, 600, "Sim") + shown(190, 600, "Nunca"), ["6 0 R 7 0 R"], others)
    assert texts("a.pdf", data) == ["☐ Sim ☒ Nunca"]


@pytest.mark.parametrize(
    ("ticked", "empty"),
    [
        (shown(72, 600, "þ", "W"), shown(172, 600, "¨", "W")),
        (shown(72, 600, "R", "V"), shown(172, 600, "*", "V")),
        (shown(72, 600, "4", "Z"), shown(172, 600, "o", "Z")),
        (shown(72, 600, "q", "Z") + shown(72, 600, "8", "Z"), shown(172, 600, "q", "Z")),
        ("71 598 12 12 re S " + shown(73, 600, "4", "Z"), "171 598 12 12 re S "),
        ("71 598 12 12 re S " + shown(73, 600, "X"), "171 598 12 12 re S "),
    ],
)
def test_flattened_ticks(ticked, empty):
    content = ticked + shown(88, 600, "Sim") + empty + shown(188, 600, "Nunca")
    assert texts("a.pdf", form(content)) == ["☒ Sim ☐ Nunca"]


def test_bullets_and_ornaments_are_not_boxes():
    content = shown(72, 600, "ü", "W") + shown(88, 600, "Leve o recibo.") + "71 558 12 12 re S "
    assert texts("a.pdf", form(content + shown(88, 560, "Legenda."))) == ["- Leve o recibo.", "Legenda."]


def test_boxes_in_cells_take_their_label_or_their_header():
    rows = [["Seguro", "✔"], ["Garagem", "❏"]]
    assert texts("a.pdf", flowing_pdf([Table(rows, style=GRID)])) == ["☒ Seguro", "☐ Garagem"]
    rows = [["Item", "Sim", "Nunca"], ["Seguro", "✔", "❏"], ["Garagem", "❏", "✔"]]
    for style in (GRID, []):
        found = texts("a.pdf", flowing_pdf([Table(rows, style=style, colWidths=80)]))
        assert found == ["Item: Seguro; Sim: ☒; Nunca: ☐", "Item: Garagem; Sim: ☐; Nunca: ☒"]


def test_fields_on_a_later_page_stay_on_it():
    def draw(canvas):
        canvas.drawString(72, 600, "Nome:")
        canvas.acroForm.textfield(value="Ana", x=112, y=594, height=18)

    blocks = read("a.pdf", drawn_pdf(lambda canvas: canvas.drawString(72, 600, "Capa."), draw)).blocks
    assert (blocks[1].text, blocks[1].location) == ("Nome: Ana", {"page": 2})


def test_fields_that_cannot_be_read_are_named():
    data = form(
        shown(72, 600, "Nome:"),
        [widget(200, 600, "/FT/Tx/V 5 0 R")],
        [stream("x").replace("<<", "<</Filter/No")],
    )
    assert read("a.pdf", data).warning == "Form fields on these pages were not read: 1."
