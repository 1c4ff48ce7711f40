from datetime import UTC, datetime

import pytest
from django.core.files.base import ContentFile

from assistant.documents.links import link_now
from retrieval.models import Document
from tests.support.fixtures import Person, run_pending

RETURNS = "The shop opens at nine. Customers may return any bicycle within 45 days of delivery."
WARRANTY = "A garantia do quadro é de cinco anos."
EMAIL = """Hi Rui,

A bicycle can be returned within 45 days of delivery [3]. A garantia do quadro é de dois anos.
Otávio Brandão coordenou a resposta ao incidente."""
MAILBOX = """From ines@example.org Mon Mar  3 09:00:00 2025
From: Ines Prado <ines@example.org>
Date: Mon, 3 Mar 2025 09:00:00 +0000
Message-ID: <1@example.org>
Subject: Book fair

The book fair will be in the library.

From caio@example.org Wed Mar  5 09:00:00 2025
From: Caio Neves <caio@example.org>
Date: Wed, 5 Mar 2025 09:00:00 +0000
In-Reply-To: <1@example.org>
Subject: Re: Book fair

The roof is leaking, so I have moved it to the gym.
"""
_BRUSHES = "".join(f"B-{n},Brush,{n + 5}\n" for n in range(60))
SHEET = f"Code,Item,Cost (USD)\nK-1,Kiln,4000\n{_BRUSHES}K-2,Kiln,5000\n"


def check(person, answer, **options):
    response = person.post("verify", answer=answer, **options)
    assert response.status_code == 200, response.content
    return response.json()


@pytest.mark.slow
def test_each_claim_is_checked_against_its_own_document(owner, teammate):
    returns = owner.add(RETURNS, title="Returns", external_id="returns").chunks.get()
    warranty = owner.add(WARRANTY, title="Garantia").chunks.get()
    checked = check(teammate, EMAIL)
    true, false, invented = checked["claims"][-3:]
    assert (true["verdict"], true["source_valid"]) == ("supported", True)
    assert (false["verdict"], false["correction"]) == ("contradicted", WARRANTY)
    assert (invented["verdict"], invented["evidence"]) == ("unsupported", [])
    assert checked["verdict"] == "contradicted"
    for claim, chunk in ((true, returns), (false, warranty)):
        evidence = claim["evidence"][0]
        assert (evidence["chunk_id"], evidence["title"]) == (chunk.pk, chunk.document.title)
        assert evidence["text"] == chunk.text[evidence["start"] : evidence["end"]]


@pytest.mark.slow
def test_a_check_confirms_nothing_that_the_caller_may_not_read(site, owner, teammate, outsider):
    claim = "The yearly bonus of the directors is R$ 48.250,00."
    owner.add(claim, groups=["board"], partial_groups=["audit"])
    assert check(owner, claim)["verdict"] == "supported"
    for person in (teammate, outsider):
        (checked,) = check(person, claim)["claims"]
        assert (checked["verdict"], checked["evidence"]) == ("unsupported", [])
    auditor = Person(site, "auditor", "member", ["audit"])
    right, wrong = (check(auditor, text)["claims"][0] for text in (claim, claim.replace("48", "73")))
    assert right["verdict"] == wrong["verdict"] == "unsupported"
    assert "48.250" not in str(wrong)


@pytest.mark.slow
def test_a_rule_that_was_replaced_confirms_nothing(site, owner):
    rule = "The daily meal allowance for business trips is {} euros."
    described = {"source_type": "official", "title": "Travel policy"}
    owner.add(rule.format(40), published_at=datetime(2021, 3, 1, tzinfo=UTC), **described)
    owner.add(rule.format(55), published_at=datetime(2025, 3, 1, tzinfo=UTC), **described)
    link_now(site.pk)
    (old,), (new,) = (check(owner, rule.format(amount))["claims"] for amount in (40, 55))
    assert (old["verdict"], old["correction"]) == ("contradicted", rule.format(55))
    assert new["verdict"] == "supported"


def test_an_empty_list_of_sources_means_the_documents(owner):
    owner.add(WARRANTY)
    assert check(owner, WARRANTY, sources=[])["verdict"] == "supported"
    (evidence,) = check(owner, WARRANTY, sources=[WARRANTY])["claims"][0]["evidence"]
    assert "chunk_id" not in evidence


@pytest.mark.slow
def test_mail_and_sheets_are_checked_with_their_senders_later_messages_and_other_rows(owner):
    for name, text in (("fair.mbox", MAILBOX), ("stock.csv", SHEET)):
        owner.add(ContentFile(text.encode(), name=name))
    for message in Document.objects.of_tenant(owner.viewer.site_id).exclude(parent=None):
        run_pending(message)
    expected = {
        "On 3 March 2025, Ines Prado wrote that the book fair would be in the library.": "supported",
        "Caio Neves wrote that the book fair would be in the library.": "unsupported",
        "The book fair will be in the library.": "contradicted",
        "The two kilns cost $9,000 in total.": "supported",
        "Of the kilns, K-1 is the most expensive.": "contradicted",
    }
    verdicts = [check(owner, claim)["verdict"] for claim in expected]
    assert [each == "supported" for each in verdicts] == [each == "supported" for each in expected.values()]
    assert (verdicts[2], verdicts[4]) == ("contradicted", "contradicted")


def test_a_text_with_too_many_claims_is_refused(teammate, settings):
    settings.LASTRO_MAX_CHECKED_CLAIMS = 1
    response = teammate.post("verify", answer=RETURNS)
    assert response.status_code == 400 and "the limit is 1" in response.json()["answer"][0]
