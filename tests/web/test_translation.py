"""When a test of the catalogue fails, run bin/translate."""

import gettext
import re
from datetime import date

import pytest
from babel.messages.pofile import read_po
from django.conf import settings
from django.test import Client
from django.utils import translation
from django.utils.formats import date_format

pytestmark = pytest.mark.any_model

FOLDER = settings.LOCALE_PATHS[0] / "pt_BR" / "LC_MESSAGES"


@pytest.fixture(scope="module")
def messages():
    with (FOLDER / "django.po").open("rb") as file:
        return [message for message in read_po(file) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def test_every_message_is_translated(messages):
    assert messages
    assert [each.id for each in messages if each.fuzzy or not all(forms(each.string))] == []


def test_a_translation_keeps_the_placeholders(messages):
    def names(text):
        return set(re.findall(r"%\((\w+)\)", forms(text)[-1]))

    assert [each.id for each in messages if names(each.id) != names(each.string)] == []


def test_the_compiled_catalogue_is_up_to_date(messages):
    with (FOLDER / "django.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)

    def looked_up(message):
        prefix = f"{message.context}\x04" if message.context else ""
        if message.pluralizable:
            return [compiled.ngettext(prefix + message.id[0], message.id[1], count) for count in (1, 2)]
        return [compiled.gettext(prefix + message.id)]

    assert [each.id for each in messages if looked_up(each) != forms(each.string)] == []


def test_the_browsers_language_is_used_until_another_is_chosen(db):
    browser = Client(headers={"Accept-Language": "pt-PT,pt;q=0.9"})
    page = browser.get("/login").text
    assert '<html lang="pt-br">' in page and "<h1>Entrar</h1>" in page and ">English<" in page
    assert (
        "<h1>Sign in</h1>"
        in browser.post("/language", {"language": "en", "next": "/login"}, follow=True).text
    )


def test_no_page_keeps_an_english_message_in_portuguese(messages, owner):
    document = owner.add("A estufa é irrigada toda manhã às 7.", title="Horta")
    owner.browser.post("/language", {"language": "pt-br"})
    conversation = owner.browser.post("/", {"question": "Quando a estufa é irrigada?"}).url
    menu = owner.browser.get("/admin/").context["app_list"]
    paths = ["/", conversation, "/conversations", "/search?q=estufa", "/check", "/documents", "/admin/"]
    paths += [f"/documents/{document.pk}", f"/passages/{document.chunks.get().pk}"]
    paths += [page["admin_url"] for section in menu for page in section["models"]]
    english = {each.id for each in messages if each.id != each.string} - {"owner"}  # the person's name

    for path in paths:
        page = owner.browser.get(path).text
        assert 'lang="pt-br"' in page
        left = english & {text.strip() for text in re.findall(r">([^<]+)<", page)}
        assert not left, (path, left)


def test_dates_are_written_as_in_brazil():
    with translation.override("pt-br"):
        assert date_format(date(2026, 12, 8)) == "08/12/2026"
