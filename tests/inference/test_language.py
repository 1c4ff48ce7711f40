import subprocess
import sys

import pytest

import inference
from config.checks import check_settings
from inference import LanguageModelError, Message
from tests.support.mock_llm import HANGS, PROMPT_TOKENS, Raw, completion, error

HELLO = [Message("user", "Hello, Ana")]


def test_a_key_alone_sends_nothing(llm, settings):
    settings.LASTRO_LLM_MODELS, settings.OPENAI_API_KEY = [], "secret"
    with pytest.raises(LanguageModelError):
        inference.complete(HELLO)
    assert not inference.has_language_model()
    assert llm.requests == []


@pytest.mark.parametrize(("address", "problem"), [("", "lastro.E020"), ("localhost:11434", "lastro.E021")])
def test_a_model_needs_an_address_or_a_key(settings, address, problem):
    settings.LASTRO_LLM_MODELS, settings.OPENAI_BASE_URL = ["first"], address
    assert [found.id for found in check_settings()] == [problem]


def test_a_server_is_reached_with_or_without_a_key(llm, settings):
    llm.says("Hi")
    reply = inference.complete(HELLO)
    assert (reply.text, reply.model, reply.provider, reply.fallback_used) == (
        "Hi",
        "first",
        "127.0.0.1",
        False,
    )
    settings.OPENAI_API_KEY = "secret"
    inference.complete(HELLO)
    assert llm.authorizations[-1] == "Bearer secret"


@pytest.mark.parametrize(
    "failure",
    [
        error(401, "Hello, Ana"),
        error(404),
        error(429, retry_after="3600"),
        error(429, retry_after="Fri, 01 Jan 2100 00:00:00 GMT"),
        completion(""),
        completion(None),
        completion("<think>Hello, Ana"),
        completion("Half a", "length"),
        Raw("<html>"),
        Raw("<html>", headers={"Content-Type": "text/html"}),
        Raw({"choices": []}),
        Raw({"choices": [{"message": {"content": 7}}]}),
        Raw("[" * 100_000),
        Raw("[" * 100_000, 400),
        error(400, code=["odd"], type={}),
    ],
)
def test_a_failed_model_gives_way_to_the_next(llm, failure, caplog):
    llm.says(failure, "Hi")
    reply = inference.complete(HELLO, models=["first", "second"])
    assert (reply.text, reply.model, reply.fallback_used) == ("Hi", "second", True)
    assert "first" in caplog.text and "Ana" not in caplog.text


@pytest.mark.slow
def test_a_model_that_hangs_leaves_time_for_the_next_and_is_not_asked_again(llm, settings):
    settings.LASTRO_LLM_MODELS, settings.LASTRO_LLM_SECONDS = ["first", "second"], 6
    llm.says(HANGS, "Hi")
    with inference.metering() as usage:
        inference.complete(HELLO)
        inference.complete(HELLO)
    assert (usage.calls[0].model, usage.calls[0].output_tokens) == ("first", settings.LASTRO_LLM_MAX_TOKENS)
    assert [request["model"] for request in llm.requests] == ["first", "second", "second"]


def test_the_calls_of_a_question_share_their_time_and_total_their_tokens(llm, settings):
    llm.says("Hi")
    with inference.metering() as usage:
        inference.complete(HELLO)
        with inference.metering():
            inference.complete(HELLO)
        settings.LASTRO_LLM_SECONDS = usage.seconds
        with pytest.raises(LanguageModelError):
            inference.complete(HELLO)
    assert (usage.input_tokens, usage.output_tokens, len(llm.requests)) == (2 * PROMPT_TOKENS, 20, 2)


def test_a_busy_server_is_asked_again_but_not_for_ever(llm):
    llm.says(error(429, retry_after="0.01"), error(503), "Hi", error(429, retry_after="0"))
    assert inference.complete(HELLO).text == "Hi"
    with pytest.raises(LanguageModelError):
        inference.complete(HELLO)
    assert len(llm.requests) == 6


@pytest.mark.parametrize(
    "content",
    [
        "<think>Hm.</think>\nHi",
        "Hm.</think>Hi",
        "Hi<thinking>Hm",
        "H\x00i\ud800",
        [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hi"}],
    ],
)
def test_reasoning_is_no_part_of_a_reply(llm, content):
    llm.says(completion(content))
    assert inference.complete(HELLO).text == "Hi"


def test_refused_options_are_changed_and_remembered(llm):
    llm.says(
        error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        error(400, "Unsupported value: 'temperature'."),
        error(422, "response_format is not supported"),
        'Sure:\n```json\n{"a": 1}\n```',
    )
    for _ in range(2):
        assert inference.complete(HELLO, models=["picky"], max_tokens=9, as_json=True).data == {"a": 1}
    assert len(llm.requests) == 5
    assert (llm.requests[0]["max_tokens"], llm.requests[0]["response_format"]) == (9, {"type": "json_object"})
    assert llm.requests[-1].keys() == {"model", "messages", "max_completion_tokens"}


def test_a_mask_covers_all_that_is_sent_in_its_block(llm):
    llm.says("Hi, NAME")
    with inference.masking(
        lambda text: text.replace("Ana", "NAME"), lambda text: text.replace("NAME", "Ana")
    ):
        assert inference.complete(HELLO).text == "Hi, Ana"
    inference.complete(HELLO)
    assert llm.prompts == ["Hello, NAME", "Hello, Ana"]


@pytest.mark.slow
def test_starting_up_does_not_load_the_client():
    code = "import sys, django; django.setup(); import config.urls; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_personal_data_is_masked_unless_the_caller_turns_that_off(llm):
    llm.says("Noted.")
    text = "CPF 529.982.247-25, ana@example.com"
    inference.complete([inference.Message("user", text)])
    with inference.masking(str):
        inference.complete([inference.Message("user", text)])
    assert llm.prompts == ["CPF {BR_CPF 1}, {EMAIL_ADDRESS 2}", text]


@pytest.mark.parametrize("counted", [1, 40, 599])
def test_any_count_under_the_word_count_is_truncation(llm, counted):
    llm.says(completion("Hi", prompt_tokens=counted), completion("Hi", prompt_tokens=0))
    long = [Message("user", "a " * 600)]
    with pytest.raises(LanguageModelError) as raised:
        inference.complete(long)
    assert raised.value.too_long and inference.complete(long).text == "Hi"


@pytest.mark.parametrize(
    ("usage", "charged"),
    [
        ('{"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 105}', (9, 96)),
        ('{"prompt_tokens": 9, "completion_tokens": 96, "total_tokens": 105}', (9, 96)),
        ('{"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 4294967295}', (9, 5)),
        ('{"prompt_tokens": 4294967295, "completion_tokens": 4294967295}', (3, 4)),
        ('{"prompt_tokens": 1e999, "completion_tokens": NaN, "total_tokens": -1}', (3, 4)),
        ('{"prompt_tokens": "many", "completion_tokens": [1]}', (3, 4)),
        ("null", (3, 4)),
    ],
)
def test_thinking_is_charged_and_an_impossible_count_is_estimated(llm, usage, charged):
    llm.says(Raw('{"choices": [{"message": {"content": "Good morning"}}], "usage": ' + usage + "}"))
    reply = inference.complete(HELLO)
    assert (reply.input_tokens, reply.output_tokens) == charged


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(None, "length"), "tokens on reasoning: raise LASTRO_LLM_MAX_TOKENS"),
        (completion("<think>Hm", "length"), "tokens on reasoning"),
        (Raw({"choices": [{"finish_reason": "length"}]}), "tokens on reasoning"),
        (completion("<think>Hm.</think>"), "reasoning and no answer"),
        (completion("", "content_filter"), "content filter"),
        (completion(""), "an empty reply"),
    ],
)
def test_a_reply_with_no_text_is_charged_and_logged_with_its_cause(llm, reply, cause, caplog):
    llm.says(reply)
    with inference.metering() as usage, pytest.raises(LanguageModelError):
        inference.complete(HELLO)
    assert cause in caplog.text and usage.output_tokens >= 10


@pytest.mark.parametrize("details", [{"type": "insufficient_quota"}, {"code": "credit_balance_exhausted"}])
def test_an_account_without_credit_is_not_asked_again(llm, details, caplog):
    llm.says(error(429, **details))
    with pytest.raises(LanguageModelError):
        inference.complete(HELLO)
    assert len(llm.requests) == 1 and "out of credit" in caplog.text


@pytest.mark.parametrize("value", ["1e999", "[NaN]", "[" * 500 + "]" * 500], ids=["huge", "nan", "deep"])
def test_json_that_callers_could_not_handle_is_no_data(value):
    assert inference.Completion('{"first": ' + value + "}", "first", "").data == {}
