from decimal import Decimal

import pytest
from django.test import Client

from feedback.models import LanguageModel
from tenancy.models import User
from tests.support.mail_server import free_port
from tests.support.mock_llm import HANGS, Raw, error
from tests.support.reviews import QUESTION, RETURNS
from verification.models import Answer

pytestmark = pytest.mark.any_model

PAGE, KEY = "/admin/feedback/languagemodel/", "sk-not-a-real-key"


@pytest.fixture
def server(llm, settings):
    settings.OPENAI_BASE_URL, settings.LASTRO_LLM_MODELS = "", []
    llm.says(f"{RETURNS} [1]")
    return llm


@pytest.fixture
def operator(db):
    browser = Client()
    browser.force_login(User.objects.create_superuser("root"))
    return browser


def save(operator, address, **more):
    given = {"action": "save", "address": address, "name": "small", "key": KEY} | more
    return operator.post(PAGE, given, follow=True).text


def test_a_model_is_used_and_priced_from_the_next_question(operator, server, owner, settings):
    settings.OPENAI_API_KEY = "meant-for-another-server"
    owner.add(RETURNS)
    page = save(operator, f"{server.url}/chat/completions", input_price="0", output_price="100000")
    assert "small replied" in page and KEY not in page + str(list(LanguageModel.objects.values()))
    assert owner.ask(QUESTION)["model"] == "small" and Answer.unscoped.get().cost == Decimal(1)
    assert set(server.authorizations) == {f"Bearer {KEY}"}
    assert "Connected the language model “small”" in owner.browser.get("/admin/tenancy/auditentry/").text

    operator.post(PAGE, {"action": "disconnect"})
    assert owner.ask(QUESTION)["model"] == "quoted"


def test_the_stored_key_goes_to_no_other_address(operator, server, settings):
    save(operator, server.url)
    assert "large replied" in save(operator, server.url, name="large", key="")
    assert "Enter the key again" in save(operator, f"{server.url}/other", key="")

    settings.OPENAI_BASE_URL = f"{server.url}/other"
    assert "The variables name the server" in operator.post(PAGE, {"action": "test"}, follow=True).text
    assert server.authorizations == [f"Bearer {KEY}", f"Bearer {KEY}", "Bearer none"]


def test_the_variables_win(operator, server, owner, settings):
    owner.add(RETURNS)
    save(operator, server.url)
    settings.OPENAI_BASE_URL, settings.LASTRO_LLM_MODELS = server.url, ["first"]
    assert owner.ask(QUESTION)["model"] == "first" and "is set, and wins" in operator.get(PAGE).text


def test_a_key_that_cannot_be_decrypted_turns_the_model_off(operator, server, owner, settings):
    owner.add(RETURNS)
    save(operator, server.url)
    settings.LASTRO_CREDENTIALS_KEY = "that of another machine"
    assert owner.ask(QUESTION)["model"] == "quoted" and "Enter it again" in operator.get(PAGE).text


def test_the_test_names_the_cause_of_a_failure(operator, server, settings):
    settings.LASTRO_LLM_SECONDS = 2
    for reply, cause in [
        (error(401, f"Incorrect key: {KEY}"), "refused the key"),
        (error(404), "no such model"),
        (error(429, type="insufficient_quota"), "out of credit"),
        (error(503, retry_after="60"), "overloaded"),
        (error(400), "refused the request"),
        (Raw("<html>"), "does not speak"),
        ("", "no text"),
        (HANGS, "did not reply in time"),
    ]:
        server.says(reply)
        assert cause in (page := save(operator, server.url)) and KEY not in page
    assert "how the address is spelled" in save(operator, "http://127.0.0.300:1/v1")
    assert "Nothing answers" in save(operator, f"http://127.0.0.1:{free_port()}/v1")
    assert "secure connection failed" in save(operator, server.url.replace("http:", "https:"))


@pytest.mark.parametrize(
    "address", ["127.0.0.1:1", "file:///models", "http://a:b@127.0.0.1:1", "http://[", "http://127.0.0.1:x"]
)
def test_a_malformed_address_is_refused(operator, address):
    assert "starts with http" in save(operator, address) and not LanguageModel.objects.exists()
