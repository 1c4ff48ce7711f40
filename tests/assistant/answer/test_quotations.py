import re
from dataclasses import asdict
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

import inference
from assistant.answer.drafts.quotations import render
from assistant.answer.drafts.reply import compose
from assistant.answer.evidence.stretches import Stretch
from assistant.answer.reader.blocks import quoted_lines
from assistant.answer.reader.excerpts import Excerpt
from assistant.answer.types.blocks import Block as AnswerBlock
from assistant.answer.types.blocks import Source
from assistant.answer.types.reply import Gathered
from assistant.answer.types.stopwatch import Stopwatch
from retrieval.chunks import cut_into_pieces
from retrieval.models import Chunk, Document
from retrieval.readers.base import Block
from retrieval.search.hits import Hit
from tests.support.quotes import paragraph

BLOCKS = [
    Block("Preparo [2]", kind="heading"),
    Block("Café: Serra Alta; Torra: clara; Preço: R$ 48", kind="row"),
    Block("Siga estes passos:"),
    Block("2. Aqueça a água. Espere um pouco.", kind="item"),
    Block("- filtro de papel", kind="item"),
    Block("Rui: a entrega atrasou. Lia: de novo?"),
    Block("Can I pay by card? Yes."),
    Block("Press [1] to grind, as the manual [3] says."),
    Block("The roast is light. [1] It keeps well.[2]"),
    Block("See https://example.com/a_b?c=1 | **now** or <b>*never*</b>"),
    Block("bom dia. acho q o moinho quebrou kkk"),
    Block("Hello! I think that it is\nthe best, but it is not cheap."),
    Block("and the beans rest, " * 50),
]


def hits(blocks):
    for number, piece in enumerate(cut_into_pieces(blocks), 1):
        spans = [asdict(sentence) for sentence in piece.sentences]
        chunk = Chunk(
            pk=number,
            start=piece.start,
            document=Document(),
            text=piece.text,
            headings=piece.headings,
            sentence_spans=spans,
        )
        yield Hit(chunk, 0, [], 0, relevance=0.9)


def without_numbers(text):
    return re.sub(r"\s*[\[(]\d[\])]", "", text).split()


@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=6), st.data())
def test_whatever_is_quoted_comes_through_whole_with_no_model(blocks, data):
    excerpts = []
    for hit in hits(blocks):
        numbers = data.draw(st.sets(st.sampled_from(range(len(hit.sentence_texts))), min_size=1))
        excerpts.append(Excerpt(Stretch([hit]), numbers))
    labels = st.sampled_from(["", "Preparo [2]"])
    quoted = [AnswerBlock(tuple(quoted_lines(each)), data.draw(labels)) for each in excerpts]
    with patch.object(inference, "embed", None), patch.object(inference, "entail", None):
        reply = compose(Gathered("Como?", "pt", [], 0.9, quoted), Stopwatch(), models=[])

    assert (reply.status, reply.flags) == ("answered", set())
    claims = reply.verification.claims
    assert [each.evidence[0].text for each in claims] == [q.text for b in quoted for q in b.quotations]
    assert len(re.findall(r"\[\d+\]", reply.text)) == sum(len(block.lines) for block in quoted)
    for claim in claims:
        assert int(re.search(r"\[(\d+)\]", reply.text[claim.end :])[1]) == claim.cited[0]
        (evidence,) = claim.evidence
        assert reply.text[claim.start : claim.end] == claim.text
        assert reply.sources[evidence.source].text[evidence.start : evidence.end] == evidence.text
        assert without_numbers(evidence.text) == without_numbers(claim.text)


def test_text_that_its_source_lacks_is_no_quotation():
    (hit,) = hits([Block("The roast is light.")])
    source = Source(hit, hit.chunk.text)
    assert render([paragraph(source, "The roast is light.")], 0.9).draft.text == "The roast is light. [1]"
    assert render([paragraph(source, "The roast is light.", "Buy it.")], 0.9) is None


def test_a_numbered_step_keeps_its_one_number(teammate):
    teammate.add("# Café coado\n\n1. Moa os grãos.\n2. Aqueça a água a 92 °C.\n3. Despeje devagar.")
    answer = teammate.ask("A que temperatura devo aquecer a água?")
    assert "2. Aqueça a água a 92 °C. [1]" in answer["text"].splitlines()


def test_a_citation_quotes_the_row_and_not_its_table(teammate):
    teammate.add(
        "| Café | Preço |\n|--|--|\n| Serra Alta | R$ 48 |\n| Vale Fundo | R$ 39 |\n| Brejo | R$ 55 |"
    )
    answer = teammate.ask("Qual é o preço do café Serra Alta?")
    assert answer["text"] == answer["citations"][0]["quote"] + " [1]"
    assert "R$ 48" in answer["text"] and not answer["needs_review"]
