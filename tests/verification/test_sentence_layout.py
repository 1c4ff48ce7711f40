"""Where a sentence ends, in a source or in an answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.text.sentences import sentence_spans
from verification.verifier.layout import Role, read_blocks, read_sentences


def readings(text):
    return [each.reading for each in read_sentences(text, read_blocks(text), "en")]


@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.parametrize(
    "sentence",
    [
        "We dropped Yahoo! Mail in May.",
        "Yahoo! Finance is not allowed.",
        "Use Gmail, **Yahoo!** Mail or Outlook.",
        "Jeopardy! is on at six.",
        "Guess Who? is a game.",
        "Pass an `os.PathLike` or an os.PathLike object.",
        "Install Node.js, ASP.NET, .NET Core and draw.io first.",
        "Ask T.J. Okafor in St. Paul.",
        'The talk "Why Now? A Plan" was moved.',
        'She asked "ready?" and left.',
        "The form (lost it? Ask Ana) is due.",
        "Write `a ? B : c. D` there.",
        "Call `save!` before `valid?` runs.",
    ],
)
def test_punctuation_inside_a_sentence_does_not_end_it(sentence, language):
    text = f"It rained. {sentence} We left."
    assert [text[a:b] for a, b in sentence_spans(text, language)] == ["It rained.", sentence, "We left."]


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, Ana! Payment is due.",
        "We won in Paris! The team is back.",
        "Did you ask Ana? Bruno did.",
        "it works! see you",
        'She asked "Why?" He left.',
    ],
)
def test_a_real_end_is_kept(text):
    assert len(sentence_spans(text, "en")) == 2


@pytest.mark.parametrize("indent", ["", "  "])
@pytest.mark.parametrize(
    "lines",
    [
        ("Never send files through Google", "Drive or by mail."),
        ("Refunds take", "30 days and need", "a receipt."),
        ("Ask T.J.", "Okafor first."),
        ("Do not use Yahoo!", "Mail at work."),
        ("It is signed by the", "following people: Ana and Bo."),
    ],
)
def test_a_wrapped_bullet_is_one_sentence(lines, indent):
    text = "- " + f"\n{indent}".join(lines) + "\n- Next"
    assert readings(text) == [" ".join(lines), "Next"]


@pytest.mark.parametrize("item", ["- Pears", "- Ripe pears", "- Buy pears."])
def test_text_after_a_list_is_not_part_of_it(item):
    assert [each.role for each in read_blocks(f"{item}\nThe shop opens at nine.")] == [Role.ITEM, Role.TEXT]


def test_a_line_of_labelled_cells_is_one_sentence():
    rows = [
        "Order: B-2; Keeper: A.J. Reis; Note: Late. Called twice, with no reply",
        "No. of order: 3; Note: Paid",
    ]
    assert readings("\n".join(rows)) == rows
    assert {each.role for each in read_blocks("\n".join(rows))} == {Role.TEXT}
    assert len(readings("Note: It is late. Call twice.")) == 2


@given(
    st.lists(st.sampled_from([*'.!?"`()\n ', "Go", "is", "- ", "a: b; ", "[1]"]), max_size=25).map("".join)
)
def test_no_word_is_lost_or_read_twice(text):
    assert "".join("".join(text[a:b] for a, b in sentence_spans(text, "en")).split()) == "".join(text.split())
    assert " ".join(readings(text)).count("Go") == text.count("Go")
