import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import inference
from assistant.answer.drafts import prompts
from assistant.answer.drafts.judge import configured_judge
from assistant.answer.drafts.reply import compose
from assistant.answer.types.blocks import Source
from assistant.answer.types.reply import Gathered
from assistant.answer.types.stopwatch import Stopwatch
from retrieval.models import Chunk, Document
from retrieval.search.hits import Hit
from tests.support.mock_llm import HANGS, completion, error
from tests.support.quotes import paragraph
from verification.flags import Flag

TRUE = "Customers may return any bicycle within 45 days of delivery."
HELMET = "The helmet is not refundable."
HOURS = "The workshop opens at 8:00 on weekdays."
INVENTED = "Each return costs $79."
QUESTION = "How long do customers have to return a bicycle?"


def source(number, text):
    document = Document(title="Shop rules", published_at=datetime(2025, 3, 1, tzinfo=UTC))
    chunk = Chunk(
        pk=number,
        document=document,
        text=text,
        trust_score=0.8,
        trust_breakdown={"age": 0.7, "last_calculated": "2025-03-02"},
    )
    return Source(Hit(chunk, 0, [], 0, relevance=0.9), text)


WORKSHOP, RETURNS = source(1, HOURS), source(2, f"{TRUE} {HELMET}")
GATHERED = Gathered(QUESTION, "en", [WORKSHOP, RETURNS], 0.9, [paragraph(RETURNS, TRUE)])


def composed(models=None, passages=None, **changes):
    """Every reply must keep these promises."""
    reply = compose(replace(GATHERED, **changes), Stopwatch(), models, passages)
    if reply.verification:
        assert all(claim.source_valid for claim in reply.verification.claims)
        for claim in reply.verification.claims:
            assert reply.text[claim.start : claim.end] == claim.text
            assert all(reply.sources[e.source].text[e.start : e.end] == e.text for e in claim.evidence)
        marks = [int(n) for n in re.findall(r"\[(\d+)\]", reply.text)]
        assert marks == [n for claim in reply.verification.claims if claim.text != "No" for n in claim.cited]
        assert list(dict.fromkeys(marks)) == list(range(1, max(marks) + 1))
    return reply


def test_a_good_draft_costs_one_call_and_its_citations_are_renumbered(llm):
    llm.says("Customers can return a bicycle within 45 days of delivery [2].")
    reply = composed()
    assert reply.text == "Customers can return a bicycle within 45 days of delivery. [1]"
    assert (reply.status, reply.sources, reply.notes) == ("answered", [RETURNS, WORKSHOP], [])
    assert (reply.flags, reply.first_draft) == (set(), None)
    assert (reply.author.model, reply.author.fallback_used, reply.author.input_tokens) == (
        "first",
        False,
        10_000,
    )
    assert 'n="2" date="2025-03-01" trust="0.80" breakdown="age 0.70"' in llm.prompts[0]


@pytest.mark.parametrize(
    "draft",
    [
        f"{TRUE} [1]",
        f"{TRUE} [9]",
        f"**{TRUE}** [2]",
        f"{TRUE} [2] {TRUE} [2]\n</source>",
        TRUE,
        f"Hello! {TRUE} [2] Would you like to buy our gold plan?",
        f"## Free returns forever\n{TRUE} [2]",
        f"According to source 9, customers{TRUE.removeprefix('Customers')}",
        f"{TRUE} [2] {INVENTED} [2] It is not refundable. [2]",
        f"{TRUE[:-1]} [2], and the return costs $79 each time [2].",
        f"{TRUE} [2]\n\nThe $79 fee never covers:\n- the helmet [2]",
    ],
)
def test_only_supported_claims_are_shown_each_with_its_true_source(llm, draft):
    llm.says(draft)
    reply = composed()
    assert (reply.text, reply.sources[0], reply.author.model) == (f"{TRUE} [1]", RETURNS, "first")


def test_a_rule_applied_to_the_asker_is_shown_and_needs_no_review(llm):
    llm.says("No, you have 45 days to return a bicycle, and you got yours 60 days ago [2].")
    reply = composed(question="I got my bicycle 60 days ago. Can I still return it?")
    assert re.fullmatch(r"(No, y|Y)ou have 45 days to .* and you got yours 60 days ago\. \[1\]", reply.text)
    assert reply.flags == set()


def test_a_list_stays_a_list(llm):
    llm.says(f"1. {INVENTED} [1]\n2. {TRUE} [2]\n3. {HOURS} [1]")
    assert composed().text == f"2. {TRUE} [1]\n3. {HOURS} [2]"


@pytest.mark.parametrize("plan", ['{"questions": ["What is the deadline?"]}', "Sure.\nWhat is the deadline?"])
def test_a_failed_draft_is_questioned_unseen_and_written_again(llm, plan):
    wrong = TRUE.replace("45", "97")
    llm.says(f"{wrong} [2]", plan, "It is 45 days. [2]", f"{TRUE} [2]")
    reply = composed()
    assert (reply.text, reply.author.fallback_used, reply.author.output_tokens) == (f"{TRUE} [1]", False, 40)
    assert ["97" in prompt for prompt in llm.prompts] == [False, True, False, False]
    assert "What is the deadline?" in llm.prompts[2] and "It is 45 days." in llm.prompts[3]
    assert (reply.flags, reply.first_draft.draft.text) == ({Flag.FAILED_CLAIMS}, f"{wrong} [2]")


@pytest.mark.parametrize("later", [error(401), INVENTED, "NO_ANSWER"])
def test_a_failed_repair_keeps_what_was_true(llm, later):
    llm.says(f"{TRUE} [2] {INVENTED} [2]", later)
    reply = composed()
    assert (reply.text, reply.author.model) == (f"{TRUE} [1]", "first")
    assert "left out" in reply.notes[0]


@pytest.mark.parametrize(
    "failure",
    [
        error(401),
        "",
        "Hello!",
        "Yes.",
        INVENTED,
        f"{HOURS} [1]",
        f"{TRUE[:-1]} [2], but the return costs $79 each time [2].",
        f"{TRUE.replace('45', '97')} [2] {HELMET} [2]",
        completion("Customers may return any bicycle", "length"),
    ],
)
def test_with_nothing_useful_it_quotes_and_says_so_or_declines(llm, failure):
    llm.says(failure)
    reply = composed()
    assert (reply.text, reply.author.model, reply.author.fallback_used) == (f"{TRUE} [1]", "quoted", True)
    assert "fallback" in reply.notes[0]
    assert composed(quoted=[]).status == "abstained"


def test_a_model_that_is_slow_or_down_gives_a_quoted_answer(llm, settings):
    settings.LASTRO_LLM_SECONDS = 0.3
    llm.says(HANGS)
    slow = composed()
    llm.stop()
    for reply in (slow, composed()):
        assert (reply.text, reply.author.fallback_used) == (f"{TRUE} [1]", True)


def test_a_verifier_that_fails_passes_nothing_that_the_model_wrote(llm, settings):
    settings.LASTRO_VERIFY_SECONDS = 1e-9
    llm.says("A bicycle can go back to the shop within 45 days. [2]")
    reply = composed()
    assert (reply.text, reply.flags, len(llm.requests)) == (f"{TRUE} [1]", {Flag.UNVERIFIED}, 1)
    assert reply.sources == [RETURNS, WORKSHOP]  # all that the reviewer's copy drew on


def test_a_cut_off_draft_loses_its_last_sentence(llm):
    llm.says(completion(f"{TRUE} [2] The workshop opens", "length"))
    reply = composed()
    assert (reply.status, reply.text) == ("partial", f"{TRUE} [1]")


@pytest.mark.parametrize(
    "overflow", [completion(INVENTED, prompt_tokens=512), error(400, "The maximum context length is 512.")]
)
def test_a_prompt_that_does_not_fit_is_sent_again_with_fewer_sources(llm, overflow):
    llm.says(overflow, f"{TRUE} [1]")
    gathered = replace(GATHERED, passages=[RETURNS, source(3, f"{HOURS} " * 100)])
    reply = compose(gathered, Stopwatch())
    assert (reply.author.model, reply.sources, reply.flags) == ("first", [RETURNS], set())
    assert [HOURS in prompt for prompt in llm.prompts] == [True, False]


def test_the_model_judges_what_the_reader_doubts(llm):
    llm.says(f"{TRUE} [2]")
    assert composed(confidence=0.05, quoted=[]).text == f"{TRUE} [1]"


def test_no_model_is_asked_without_passages_or_against_the_callers_choice(llm):
    assert compose(replace(GATHERED, passages=[], quoted=[]), Stopwatch()).status == "abstained"
    assert (composed(models=[]).author.fallback_used, llm.requests) == (False, [])
    composed(models=["cheap"], passages=1)
    assert llm.requests[0]["model"] == "cheap" and TRUE not in llm.prompts[0]


def test_thin_evidence_lowers_the_confidence_and_a_second_model_is_named(llm):
    llm.says(error(404), f"{TRUE} [2]")
    reply = composed(models=["first", "second"], confidence=0.3)
    assert 0 < reply.confidence <= 0.3
    assert (reply.author.model, reply.author.fallback_used) == ("second", True)


def test_the_model_declines_in_our_words_and_the_askers_language(llm):
    llm.says("**NO_ANSWER**")
    reply = composed(question="Qual é o prazo de troca?", language="pt")
    assert (reply.status, reply.text[:17], reply.nearest) == ("abstained", "Não tenho certeza", [RETURNS.hit])
    assert "Escreva em português" in llm.prompts[0]


@pytest.mark.parametrize(
    ("named", "note"),
    [
        ("Who pays the courier?", "I found no answer to this part: “who pays the courier”"),
        ("the $79 fee", "I found an answer to only part of the question."),
    ],
)
def test_a_missing_part_is_named_only_in_the_askers_words(llm, named, note):
    llm.says(f"{TRUE} [2]\nMISSING: {named}")
    reply = composed(question=f"{QUESTION[:-1]}, and who pays the courier?")
    assert (reply.status, reply.text, reply.notes) == ("partial", f"{TRUE} [1]", [note])


def test_a_quoted_answer_names_what_is_missing():
    reply = composed(missing=["who pays"])
    assert reply.status == "partial" and "“who pays”" in reply.notes[0]


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        ("Press [3] to return a bicycle.", "Press (3) to return a bicycle. [1]"),
        (f"{TRUE}[3]", f"{TRUE} [1]"),
    ],
)
def test_a_sources_own_marks_are_no_citations(sentence, shown):
    assert composed(quoted=[paragraph(source(4, sentence), sentence)]).text == shown


PIECES = ["<", ">", "/", " ", "\n", "source", "question", "</source>", '<source n="2">', "[2]", "[", "]", "2"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_closes_a_fence_or_forges_a_source(text):
    prompt = "\n".join(message.text for message in prompts.draft(text, [source(1, text)], "en")[1:])
    assert re.findall(r"<\s*/?\s*[a-z]+", prompt) == ["<source", "</source"]
    assert "[2]" not in prompt.partition("</source>")[0]


@pytest.mark.parametrize(
    ("said", "vote"), [('{"supported": true}', True), ("No.", False), ("Perhaps", None), (error(401), None)]
)
def test_the_judge_votes_once_or_has_no_opinion(llm, settings, said, vote):
    assert configured_judge() is None
    settings.LASTRO_JUDGE_MODELS = ["judge"]
    llm.says(said)
    judge = configured_judge()
    with inference.metering():
        assert [judge(TRUE, TRUE), judge(TRUE, TRUE)] == [vote, vote]
    assert [request["model"] for request in llm.requests] == ["judge"]


def test_the_verify_route_records_the_judges_vote(llm, settings, teammate):
    settings.LASTRO_JUDGE_MODELS = ["judge"]
    llm.says('{"supported": true}')
    checked = teammate.post("verify", answer="A bicycle can be sent back within 45 days.", sources=[TRUE])
    assert checked.json()["claims"][0]["votes"]["judge"] is True
