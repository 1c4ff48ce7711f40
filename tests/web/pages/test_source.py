import html
import re

import pytest
from django.core.files.base import ContentFile

from assistant.ingest import process_now, submit
from defense.personal import DataType
from defense.policy import set_policy
from retrieval.documents import Declared
from tests.support.fixtures import Person
from tests.support.mail_files import eml
from trust.corrections import correct
from web.pages import source

pytestmark = pytest.mark.any_model

CPF = "529.982.247-25"
MEETING = """WEBVTT

00:00:05.000 --> 00:00:09.000
<v Ana>Good morning to everyone here.

00:12:30.000 --> 00:12:40.000
<v Rui>The roaster is cleaned every Friday.
"""


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def open_citation(person, question):
    conversation = person.browser.post("/", {"question": question}, follow=True).text
    address = re.search(r'href="(/documents/[^"]+)#passage"', conversation)[1]
    return person.browser.get(html.unescape(address)).text


def marked(page):
    return text_of("".join(re.findall(r"<mark>(.*?)</mark>", page)))


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("m.vtt", MEETING, "12:30"),
        ("t.csv", "Machine,Cleaned\ngrinder,every Monday\nroaster,every Friday\n", "row 3"),
    ],
)
def test_a_citation_opens_at_its_place(owner, name, content, place):
    owner.add(ContentFile(content.encode(), name=name))
    page = open_citation(owner, "When is the roaster cleaned?")
    assert "every Friday" in marked(page) and "Good morning" not in marked(page)
    assert place in text_of(page.partition('id="passage"')[2].partition("</div>")[0])


def test_a_long_text_is_shown_once_and_opens_at_the_part_with_the_passage(owner, monkeypatch):
    sentences = [f"Shelf {n} of the northern storeroom holds the spare parts of line {n}." for n in range(45)]
    document = owner.add(" ".join(sentences))
    article = owner.browser.get(f"/documents/{document.pk}").text.partition("<article")[2]
    assert re.findall(r"Shelf [^.]+\.", text_of(article)) == sentences

    monkeypatch.setattr(source, "_CHUNKS_SHOWN", 2)
    last = document.chunks.last()
    page = owner.browser.get(f"/documents/{document.pk}", {"passage": last.pk}).text
    assert "Part 2 of 2" in page and marked(page) == last.text
    for query in ({"passage": "9" * 30}, {"passage": last.pk, "start": 10**9, "end": 5, "part": "x"}):
        assert owner.browser.get(f"/documents/{document.pk}", query).status_code == 200


def test_a_correction_is_shown_beside_what_it_replaces(owner):
    document = owner.add("The gate opens at six.")
    correct(owner.viewer, document.chunks.get(), "The gate opens at nine.")
    page = open_citation(owner, "When does the gate open?")
    assert marked(page) == "The gate opens at nine." and "The gate opens at six.</del>" in page


def test_partial_access_reads_masked_text_and_gets_no_file(owner, site):
    owner.add("The bonus pool is 73500 euros.", groups=["board"], partial_groups=["interns"], external_id="b")
    document = owner.add(ContentFile(b"", name="fails.txt"), external_id="b")
    intern = Person(site, "intern", "member", ["interns"])
    page = intern.browser.get(f"/documents/{document.pk}/file", follow=True).text
    assert "The bonus pool is █████" in page and "73500" not in page and "Download" not in page
    assert b"73500" in owner.browser.get(f"/documents/{document.pk}/file").getvalue()


def test_restricted_personal_data_in_an_attachment_keeps_the_message_back(owner):
    data = eml(attachments={"staff.txt": f"O CPF do motorista é {CPF}.".encode()})
    message = submit(owner.viewer, ContentFile(data, name="a.eml"), Declared(), queue=False)
    process_now(message)
    for document in (message, message.children.get()):
        page = owner.browser.get(f"/documents/{document.pk}/file", follow=True).text
        assert "not available" in page and CPF not in page and "Download" not in page
    set_policy(owner.viewer, handling={DataType.BR_CPF: "show"})
    assert owner.browser.get(f"/documents/{message.pk}/file").getvalue() == data


def test_an_uploaded_page_is_text_here_and_a_download_there(owner):
    data = b"<html><p>Type &lt;script&gt;alert(1)&lt;/script&gt; here.</p><script>alert(2)</script></html>"
    document = owner.add(ContentFile(data, name='caf\xe9 "x".html'))
    assert "<script>alert" not in owner.browser.get(f"/documents/{document.pk}").text
    download = owner.browser.get(f"/documents/{document.pk}/file")
    assert download.getvalue() == data
    assert download["Content-Disposition"].startswith("attachment;")
    assert (download["Content-Type"], download["X-Content-Type-Options"]) == (
        "application/octet-stream",
        "nosniff",
    )
