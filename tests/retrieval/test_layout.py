from hypothesis import given
from hypothesis import strategies as st

from retrieval.chunks import cut_into_pieces
from retrieval.layout import ancestors, lines_of
from retrieval.readers import read
from retrieval.readers.base import Block
from retrieval.text.terms import keywords


def paths(name, text):
    """Each line, after those that it hangs from."""
    return [path for piece in cut_into_pieces(read(name, text.encode()).blocks) for path in paths_in(piece)]


def paths_in(piece):
    lines = lines_of(piece.text, piece.sentences)
    said = [
        piece.text[piece.sentences[n.numbers[0]].start : piece.sentences[n.numbers[-1]].end] for n in lines
    ]
    return [" > ".join(said[n] for n in [*ancestors(lines, index), index]) for index in range(len(lines))]


def test_a_nested_item_hangs_from_its_parent_in_markdown_and_html():
    markdown = "Depots:\n\n- North\n  - Keys: Ana\n- South\n  - Keys: Rui\n\nAll close at six."
    html = "<p>Depots:<ul><li>North<ul><li>Keys: Ana</ul><li>South<ul><li>Keys: Rui</ul></ul>"
    html += "<p>All close at six."
    assert paths("a.md", markdown) == paths("a.html", html)
    assert paths("a.md", markdown)[-2:] == ["Depots: > - South > - Keys: Rui", "All close at six."]


def test_a_table_hangs_from_its_own_lead_in():
    table = "| Room | Rate |\n|--|--|\n| Single | {} |\n| Twin | 1 |"
    found = paths("a.md", f"**Winter**\n\n{table.format(70)}\n\n**Summer**\n\n{table.format(95)}")
    assert {"Winter > Room: Single; Rate: 70", "Summer > Room: Single; Rate: 95"} <= set(found)


def test_a_statutes_items_and_provisos_hang_from_their_article():
    text = (
        "Art. 4. São deveres:\n\nI - zelar pela sede;\n\na) trancando as portas;\n\n§ 1º A falta gera multa."
    )
    assert paths("a.txt", text)[2:] == [
        "Art. 4. São deveres: > I - zelar pela sede; > a) trancando as portas;",
        "Art. 4. São deveres: > § 1º A falta gera multa.",
    ]


def test_a_value_stays_with_its_label_and_prose_stays_prose():
    assert paths("a.html", "<dl><dt>Towel<dd>$3<div><dt>Padlock:<dd>$9</div></dl>") == [
        "Towel: $3",
        "Padlock: $9",
    ]
    assert paths("a.html", "<dl><dt>May I park?<dd>Yes.</dl>") == ["May I park?", "May I park? > Yes."]


def test_a_chunk_that_begins_inside_a_list_knows_its_lead_in():
    items = "\n".join(f"  - Crate {n} holds the spare valves of pump {n}." for n in range(40))
    first, second = cut_into_pieces(
        read("a.md", f"# Stock\n\nWe keep:\n\n- In the annex\n{items}".encode()).blocks
    )
    assert (first.lead_ins, second.lead_ins) == ([], ["We keep:", "- In the annex"])
    assert second.location["heading"] == "Stock"


def test_a_number_is_found_with_or_without_its_zeros():
    assert "0007731" in keywords("7731", "en")[0].terms and "7731" in keywords("0007731", "en")[0].terms
    assert keywords("100", "en")[0].terms == {"100"}


BLOCKS = st.builds(
    Block,
    st.sampled_from(["- a b. C d.", "Art. 1. Diz:", "§ 1º Ou.", "II - x;", "b) y", "Plain."]),
    st.sampled_from(["paragraph", "item", "row", "heading"]),
    depth=st.integers(0, 3),
)


@given(st.lists(BLOCKS, max_size=12))
def test_lines_hold_each_sentence_once_and_hang_only_from_earlier_ones(blocks):
    for piece in cut_into_pieces(blocks):
        lines = lines_of(piece.text, piece.sentences)
        assert [n for line in lines for n in line.numbers] == list(range(len(piece.sentences)))
        assert all(line.parent is None or line.parent < index for index, line in enumerate(lines))
