"""Plain text, Markdown and what the formats' tables share."""

import pytest

from retrieval.chunks import cut_into_pieces
from retrieval.readers import read
from tests.support.office_files import texts


def sentences(name, text):
    pieces = cut_into_pieces(read(name, text.encode()).blocks)
    return [(each.kind, piece.text[each.start : each.end]) for piece in pieces for each in piece.sentences]


def test_cells_pasted_from_a_sheet_keep_their_headers():
    pasted = "\tPreço\tPrazo\nCafé\t10,50\t3 dias\nChá\t\t5 dias\n\na)\tum;\nb)\tdois."
    assert texts("a.txt", pasted.encode("utf-16")) == [
        "Café; Preço: 10,50; Prazo: 3 dias",
        "Chá; Prazo: 5 dias",
        "a)\tum; b)\tdois.",
    ]


def test_no_break_spaces_are_spaces():
    assert sentences("a.txt", "Custa R$\xa05\u202f000.") == [("paragraph", "Custa R$ 5 000.")]


def test_markdown_drops_what_is_struck_out_and_reads_html_tables():
    text = "Custa ~~R$ 3~~ R$ 5.\n\n<table><tr><th>Item<th>Cor<tr><td>Mesa<td>Azul</table>"
    assert texts("a.md", text.encode()) == ["Custa R$ 5.", "Item: Mesa; Cor: Azul"]


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("A garantia é de 12 meses", "paragraph"),
        ("Teto: R$ 500", "paragraph"),
        ("2. Metas de 2025", "heading"),
    ],
)
def test_a_heading_that_states_a_fact_can_be_quoted(heading, kind):
    assert sentences("a.md", f"# {heading}\nVeja.")[0] == (kind, heading)


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("<th>Nome<td>Ana<th>Cargo<td>Chefe<tr><th>Setor<td>RH<th>Sala<td>Ipê", "Setor: RH; Sala: Ipê"),
        ("<th>Recurso<th>Pro<tr><td>SSO<td><img alt=Sim>", "Recurso: SSO; Pro: Sim"),
        ("<td>Plano<td>Prazo<tr><td>Base<td>10 dias<tr><td>Pro<td>1 dia", "Plano: Pro; Prazo: 1 dia"),
    ],
)
def test_forms_ticks_and_unmarked_headers(rows, last):
    assert texts("a.html", f"<table><tr>{rows}</table>".encode())[-1] == last


@pytest.mark.parametrize(
    ("name", "turn"),
    [
        ("a.txt", "{time} {who}\n{said}"),
        ("a.txt", "{time}\n{who}: {said}"),
        ("a.md", "**{who}** ({time}): {said}"),
    ],
)
def test_other_layouts_of_a_transcript(name, turn):
    turns = [("00:00:05", "Ana Lima", "Vamos começar."), ("00:01:10", "Rui Lobo", "A obra custa R$ 85 mil.")]
    text = "\n\n".join(turn.format(time=time, who=who, said=said) for time, who, said in turns)
    last = read(name, text.encode()).blocks[-1]
    assert (last.text, last.location["time"]) == ("Rui Lobo: A obra custa R$ 85 mil.", "00:01:10")
