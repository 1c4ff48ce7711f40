import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.chunks import CHUNK_SIZE, cut_into_pieces
from retrieval.readers import read
from retrieval.readers.base import Block, Unreadable
from retrieval.text.language import detect_language
from retrieval.text.sentences import sentence_spans
from retrieval.text.terms import index_terms, keywords

HANDBOOK = """# Manual

## Férias
O pedido é feito com **30 dias** de antecedência,
pelo [portal](https://rh.example/ferias).

1. Abra o pedido
2. Aguarde o gestor

## Preços
| Plano | Preço |
| --- | --- |
| Básico | R$ 1.234,56 |
"""


def pieces(name, text, encoding="utf-8"):
    return list(cut_into_pieces(read(name, text.encode(encoding)).blocks))


def test_markdown_is_cut_at_headings_and_keeps_lists_rows_and_lines():
    leave, prices = pieces("manual.MD", HANDBOOK)
    assert leave.headings == ["Manual", "Férias"]
    assert "com 30 dias de antecedência, pelo portal.\n1. Abra o pedido" in leave.text
    assert prices.text == "Preços\nPlano: Básico; Preço: R$ 1.234,56"
    assert prices.location == {"heading": "Manual > Preços", "line": 10}
    assert prices.sentences[-1].location == {"line": 13}


def test_plain_text_stays_as_typed():
    text = "Use a*b*c e <b>isto</b>.\n\n[1]: https://a.example\n\n    > recuado"
    assert pieces("a.txt", text)[0].text.split() == text.split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Não há ação.", "Reunião às 9h – orçamento", "é"])
def test_accents_survive_each_usual_encoding(text, encoding):
    assert pieces("a.txt", text, encoding)[0].text == text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n", "no text"),
        ("a.txt", b"\x7fELF\0\0\x81", "not a text"),
        ("a.exe", b"x", ".exe"),
    ],
)
def test_an_unreadable_file_says_why(name, data, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, data)


word = st.text("abcçãZ19", min_size=1, max_size=12) | st.just("x" * 2000)
paragraph = st.lists(
    st.tuples(word, st.sampled_from([" ", " ", ". ", ", ", "?  "])), min_size=1, max_size=300
)


@given(st.lists(paragraph, min_size=1, max_size=4))
def test_every_character_lands_in_a_sentence_of_a_chunk_at_its_offsets(paragraphs):
    blocks = [Block("".join(text + joint for text, joint in each).strip()) for each in paragraphs]
    whole = "\n".join(block.text for block in blocks)
    covered = set()
    for piece in cut_into_pieces(blocks):
        assert whole[piece.start : piece.start + len(piece.text)] == piece.text
        assert len(piece.text) <= CHUNK_SIZE
        for sentence in piece.sentences:
            covered.update(range(piece.start + sentence.start, piece.start + sentence.end))
    assert covered >= {place for place, character in enumerate(whole) if not character.isspace()}


def test_neighbouring_chunks_overlap_by_whole_sentences():
    text = " ".join(f"A regra número {number} vale para todas as filiais." for number in range(60))
    first, second, *_ = pieces("a.txt", text)
    assert 0 < first.start + len(first.text) - second.start <= 200
    assert second.text.startswith("A regra")


def test_abbreviations_do_not_end_a_sentence():
    text = "O contrato n.º 5 da Ipê Ltda. venceu, cf. pág. 4. Foi renovado."
    assert [text[a:b] for a, b in sentence_spans(text, "pt")] == [text[:-14], "Foi renovado."]


@pytest.mark.parametrize(
    ("text", "language"),
    [("Who runs São João da Boa Vista and when?", "en"), ("e a garantia?", "pt"), ("refund deadline", "en")],
)
def test_language(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("licitacao", "licitações"),
        ("licitações", "licitacao"),
        ("informação", "INFORMACAO"),
        ("ppr9087", "PPR-9087"),
        ("11222333000181", "11.222.333/0001-81"),
    ],
)
def test_spellings_of_one_word_or_code_share_a_term(query, text):
    assert all(keyword.terms & set(index_terms(text, "pt")) for keyword in keywords(query, "pt"))
