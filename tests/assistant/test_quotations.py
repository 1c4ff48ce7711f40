import re
from dataclasses import asdict, replace
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

import inference
from assistant.answering.composing import compose
from assistant.answering.reply import Draft, Gathered, Source
from assistant.answering.stopwatch import Stopwatch
from assistant.drafting.quotations import check_quotations
from assistant.quoting.excerpts import Excerpt, as_draft
from retrieval.chunking import cut_into_pieces
from retrieval.models import Chunk, Document
from retrieval.readers.base import Block
from retrieval.search.hits import Hit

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
            pk=number, document=Document(), text=piece.text, headings=piece.headings, sentence_spans=spans
        )
        yield Hit(chunk, 0, [], 0, relevance=0.9)


def without_numbers(text):
    return re.sub(r"\s*[\[(]\d[\])]", "", text).split()


@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=6), st.data())
def test_whatever_is_quoted_comes_through_whole_with_no_model(blocks, data):
    excerpts = []
    for hit in hits(blocks):
        numbers = data.draw(st.sets(st.sampled_from(range(len(hit.sentence_texts))), min_size=1))
        heading = data.draw(st.sampled_from(["", *hit.chunk.headings]))
        excerpts.append(Excerpt(hit, tuple(sorted(numbers)), heading))
    draft = as_draft(excerpts, 0.9)
    with patch.object(inference, "embed", None), patch.object(inference, "entail", None):
        reply = compose(Gathered("Como?", "pt", [], 0.9, draft), Stopwatch(), models=[])

    assert (reply.status, reply.flags) == ("answered", set())
    assert without_numbers(reply.text) == without_numbers(draft.text)
    claims = reply.verification.claims
    assert [int(n) for n in re.findall(r"\[(\d+)\]", reply.text)] == [claim.cited[0] for claim in claims]
    for claim in claims:
        (evidence,) = claim.evidence
        assert reply.text[claim.start : claim.end] == claim.text
        assert reply.sources[evidence.source].text[evidence.start : evidence.end] == evidence.text
        assert without_numbers(evidence.text) == without_numbers(claim.text)


def test_text_that_its_source_lacks_is_no_quotation():
    (hit,) = hits([Block("The roast is light.")])
    draft = Draft("The roast is light. [1]", [Source(hit, hit.chunk.text)], 0.9)
    assert check_quotations(draft)
    for text in ("The roast is dark. [1]", "The roast is light. [2]", f"{draft.text} Buy it."):
        assert check_quotations(replace(draft, text=text)) is None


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
