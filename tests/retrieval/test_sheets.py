"""Workbooks and CSV files."""

import csv
from datetime import date, datetime, timedelta
from io import StringIO

import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from retrieval.readers import read
from retrieval.readers.base import Unreadable
from retrieval.readers.workbooks.cell_formats import shown
from tests.support.office_files import saved, texts, with_part, workbook

PRICES = [["Item", "Preço"], ["Cadeira", 450], ["Mesa", 900]]
PRICE_ROWS = ["Item: Cadeira; Preço: 450", "Item: Mesa; Preço: 900"]


@pytest.mark.parametrize(
    ("value", "code", "language", "text"),
    [
        (1234.56, '"R$" #,##0.00', "pt", "R$ 1.234,56"),
        (1234.565, "#,##0.00", "en", "1,234.57"),
        (0.1 + 0.2, "General", "pt", "0,3"),
        (0.125, "0.0%", "pt", "12,5%"),
        (-5, "0.00;[Red]0.00", "en", "-5.00"),
        (-5, "0;(0)", "en", "(5)"),
        (-1234.5, r'_-"R$"\ * #,##0.00_-;\-"R$"\ * #,##0.00_-;_-"R$"\ * "-"??_-;_-@_-', "pt", "-R$ 1.234,50"),
        (1234567890, r"000\.000\.000\-00", "pt", "012.345.678-90"),
        (date(2025, 3, 4), "mm-dd-yy", "pt", "04/03/2025"),
        (date(2025, 3, 4), "mm-dd-yy", "en", "2025-03-04"),
        (datetime(2025, 3, 4, 15, 7), "dd/mm/yyyy hh:mm", "en", "04/03/2025 15:07"),
        (timedelta(hours=30), "[h]:mm", "pt", "30:00"),
    ],
)
def test_a_value_reads_as_the_sheet_shows_it(value, code, language, text):
    assert shown(value, code, language) == text


def test_titles_merged_cells_and_several_sheets():
    rows = [
        ["Vendas do ano"],
        [],
        ["Região", "Semestre", None],
        [None, "Primeiro", "Segundo"],
        ["Sul", 1, 2],
        [None, 3, 4.5],
    ]
    book = workbook(rows, "Resumo")
    for merged in ("A1:C1", "A3:A4", "B3:C3", "A5:A6"):
        book.active.merge_cells(merged)
    book.create_sheet("Antiga").sheet_state = "hidden"
    book["Antiga"].append(["Rascunho"])
    book.create_sheet("Notas").append(["Os valores estão em milhões."])
    reading = read("a.xlsx", saved(book))
    places = {block.text: block.location for block in reading.blocks if block.text}
    assert places["Região: Sul; Semestre / Primeiro: 3; Semestre / Segundo: 4,5"] == {
        "sheet": "Resumo",
        "row": 6,
    }
    assert {"Vendas do ano", "Os valores estão em milhões."} <= set(places)
    assert "Rascunho" not in places
    assert "Antiga" in reading.warning


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["Emitido em", "04/03/2025"], [], *PRICES], PRICE_ROWS),
        ([*PRICES[:2], [], PRICES[2]], PRICE_ROWS),
        ([*PRICES, [], ["Cidade", "Frete"], ["Natal", 30]], [*PRICE_ROWS, "Cidade: Natal; Frete: 30"]),
        (
            [["Nome", "Cargo"], ["Ana", "Gerente"], [], ["Salas"], ["Sala", "Andar"], ["Ipê", "Térreo"]],
            ["Nome: Ana; Cargo: Gerente", "Sala: Ipê; Andar: Térreo"],
        ),
        ([["Cadeira", 450], ["Mesa", 900]], ["Cadeira: 450", "Mesa: 900"]),
    ],
)
def test_each_row_gets_the_headers_of_its_own_table(rows, expected):
    assert texts("a.xlsx", saved(workbook(rows)), "row")[-len(expected) :] == expected


@given(
    st.lists(
        st.lists(st.sampled_from(["", "", "word", "figure"]), min_size=1, max_size=5), min_size=1, max_size=9
    )
)
def test_no_cell_is_lost_whatever_the_layout(grid):
    rows = [
        [kind and f"{'x' * (kind == 'word')}{r + 1}0{c}7" for c, kind in enumerate([*row, *[""] * 5][:5])]
        for r, row in enumerate([["word"], *grid])
    ]
    found = " ".join(texts("a.csv", "\n".join(map(";".join, rows)).encode()))
    assert [cell for row in rows for cell in row if cell not in found] == []


def test_a_formula_never_calculated_is_not_read_as_empty():
    reading = read("a.xlsx", saved(workbook([*PRICES, ["Total de itens", "=B2+B3"]])))
    assert reading.blocks[-1].text == "Item: Total de itens; Preço: (não calculado)"
    assert "no saved result" in reading.warning


@pytest.mark.parametrize("size", [b"A1", b"A1:XFD1048576"])
def test_a_wrongly_stated_size_changes_nothing(size):
    data = with_part(
        saved(workbook(PRICES)), "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"A1:B3", size)
    )
    assert texts("a.xlsx", data) == PRICE_ROWS


def test_a_row_number_that_no_sheet_has_is_damage():
    data = with_part(
        saved(workbook(PRICES)),
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace(b'r="3"', b'r="3000000000"'),
    )
    with pytest.raises(Unreadable, match="damaged"):
        read("a.xlsx", data)


def test_too_many_rows_are_refused(settings):
    settings.LASTRO_MAX_ROWS = 2
    for name, data in (("a.xlsx", saved(workbook(PRICES))), ("a.csv", b"a,b\n1,2\n3,4")):
        with pytest.raises(Unreadable, match="LASTRO_MAX_ROWS"):
            read(name, data)


@pytest.mark.parametrize("delimiter", ";,\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_csv_as_spreadsheets_save_it(delimiter, encoding):
    file = StringIO()
    csv.writer(file, delimiter=delimiter).writerows(
        [["Preços, 2025"], ["Item", "Preço"], ['Pá 3"', "1.234,56"]]
    )
    assert texts("a.csv", file.getvalue().encode(encoding)) == [
        "Preços, 2025",
        'Item: Pá 3"; Preço: 1.234,56',
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"Item,Valor,UF\nMesa,9,PE\nCadeira,4,50,PE", "Row 3 has 4 values"), (b'a;b\n1;"x\n2;y', "line 2")],
)
def test_csv_whose_values_would_shift_is_refused(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.csv", data)


@pytest.mark.slow
def test_a_question_is_answered_with_its_row_among_many_alike(owner):
    kinds = ["Parafuso", "Porca", "Arruela", "Bucha", "Rebite"]
    rows = [[f"PX-{100 + n}", f"{kinds[n % 5]} {n // 5 + 3} mm", 1000 + n * 7.25] for n in range(200)]
    book = workbook([["Tabela de preços"], ["Código", "Item", "Preço"], *rows], "Peças")
    for [cell] in book.active["C3:C202"]:
        cell.number_format = '"R$" #,##0.00'
    owner.add(ContentFile(saved(book), name="preços.xlsx"))
    for item in ("PX-237", "Arruela 30 mm"):
        reply = owner.ask(f"Qual o preço do item {item}?")
        lead, *_, row = reply["text"].splitlines()
        assert lead.endswith("R$ 1.993,25 [1]") and row == "| PX-237 | Arruela 30 mm | R$ 1.993,25 |"
        assert reply["text"].count("R$") == 2
        assert reply["citations"][0]["location"].items() >= {"sheet": "Peças", "row": 140}.items()
    assert "R$" not in owner.ask("Qual o preço do item PX-937?")["text"]


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        (
            "Filial;2024;;2025;|;Meta;Real;Meta;Real|Natal;;;22;23",
            "Filial: Natal; 2025 / Meta: 22; 2025 / Real: 23",
        ),
        (";Vendas;;Custos;|Filial;T1;T2;T1;T2|Natal;1;;;4", "Filial: Natal; Vendas / T1: 1; Custos / T2: 4"),
        ("Item;Peso;Preço|;kg;R$|Chá;2;8", "Item: Chá; Peso (kg): 2; Preço (R$): 8"),
        ("Conta;2024;Meta|Custo;5;4", "Conta: Custo; 2024: 5; Meta: 4"),
        ("Nome;03/03;04/03|Rui;Tarde;Folga", "Nome: Rui; 03/03: Tarde; 04/03: Folga"),
        ("Ana;Sul;03/03/2025|Rui;Norte;04/03/2025", "Rui; Norte; 04/03/2025"),
        ("Plano;1;2;3|Pro;15;25;35", "Plano: Pro; 1: 15; 2: 25; 3: 35"),
        ("Nome:;Ramal:|Rui;202", "Nome: Rui; Ramal: 202"),
        ("Item;Un;Valor|Recife|Mesa;1;10|Natal|Mesa;3;12", "Natal; Item: Mesa; Un: 3; Valor: 12"),
        ("Item;Un;Valor|Recife|Mesa;1;10|Natal|Mesa;3;12|Total;4;22", "Item: Total; Un: 4; Valor: 22"),
        ('Nome;Nota|Rui;"Bom" cliente', "Nome: Rui; Nota: Bom cliente"),
    ],
)
def test_headers_as_people_lay_them_out(lines, last):
    assert texts("a.csv", lines.replace("|", "\n").encode(), "row")[-1] == last


def test_notes_in_another_language_leave_a_sheets_separators_alone():
    book = workbook(
        [["Peça", "Preço médio", "Região"], ["Armário", 1234.5, "São Paulo"], ["Fogão", 2, "Pará"]]
    )
    book.create_sheet("Notes").append(["This is a copy of the list that was sent to all of the stores."])
    assert "Preço médio: 1234,5" in texts("a.xlsx", saved(book), "row")[0]


@pytest.mark.slow
def test_a_row_is_shown_without_its_neighbours(owner):
    rows = "Produto;Região;Estoque\nCafé;Bahia;1200\nPão;Goiás;45000\nFeijão;Ceará;7"
    owner.add(ContentFile(rows.encode(), name="preços.csv"))
    reply = owner.ask("Qual o estoque de feijão?")
    assert reply["text"].startswith("Estoque em que Produto é Feijão: 7 [1]") and "Café" not in reply["text"]
    assert reply["citations"][0]["location"]["row"] == 4


def test_a_csv_keeps_a_header_under_the_names_of_its_groups():
    data = b"Person,,,Pay\nName,Team,Town,Salary\nAna,Sales,York,900\nRui,Legal,Hull,800\n"
    first = next(block for block in read("a.csv", data).blocks if block.cells)
    assert first.text == "Person / Name: Ana; Person / Team: Sales; Person / Town: York; Pay / Salary: 900"
