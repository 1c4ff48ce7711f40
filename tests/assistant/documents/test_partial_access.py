import json
import re
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.documents.visibility import filters_for, shown_chunks
from assistant.tasks import sweep
from retrieval.masks import MASK, mask
from retrieval.models import Chunk
from retrieval.search.hybrid import Filters, find, find_candidates
from retrieval.search.query import parse_query
from retrieval.text import particulars as hidden
from tests.support.fixtures import Person
from trust.imports import import_people
from trust.models import Link
from trust.scores import rescore

pytestmark = pytest.mark.any_model

FINDERS = [hidden.figures, hidden.addresses, partial(hidden.people, hidden.name_words(["Rosa da Luz"]))]
BONUS = "# Plan 7731\n\nThe yearly bonus of the directors is R$ 48.250,00. Questions go to Odete Vilar."
RESTRICTED = {"groups": ["board"], "partial_groups": ["audit"]}


@pytest.fixture
def auditor(site):
    return Person(site, "auditor", "member", ["audit"])


@pytest.fixture
def bonus(owner):
    import_people(owner.viewer, b"name\nOdete Vilar")
    return owner.add(BONUS, title="Bonus 7731", author="Ivo Tavares", external_id="bonus", **RESTRICTED)


def secrets_in(shown):
    return re.findall(r"\b(?<![.-])7731\b(?!-)|48\.250|Odete|Vilar|Tavares", json.dumps(shown))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Custa R$ 4.200,50, ou 12%.", "Custa R$ #, ou #%."),
        ("CPF 529.982.247-25, contrato PPR-9087, em 12/03/2025", "CPF #, contrato #, em #"),
        ("São duzentos e cinquenta e um dias e TRÊS vagas", "São # dias e # vagas"),
        ("Um milhão de reais por um ano, com um bônus", "# de reais por # ano, com um bônus"),
        ("About a million, twenty-five or one hundred and six, ½", "About #, # or #, #"),
        (
            "Segundo a norma, na sexta-feira, por meio do portal",
            "Segundo a norma, na sexta-feira, por meio do portal",
        ),
        ("Write to <ana.p@ipe.example>, or to bia@ipe.example.", "Write to <#>, or to #."),
        ("Rosa viu a rosa; falei com rosa da luz", "# viu a rosa; falei com # da #"),
    ],
)
def test_what_is_masked(text, expected):
    assert re.sub(f"{MASK}+", "#", mask(text, FINDERS)) == expected


@given(st.text() | st.text("um e1.-@ \nmil"))
def test_a_mask_keeps_offsets_and_leaves_no_digit(text):
    masked = mask(text, FINDERS)
    assert all(after in (before, MASK) for before, after in zip(text, masked, strict=True))
    assert not any(character.isdigit() or character == "@" for character in masked)


def test_every_way_out_is_masked(bonus, owner, auditor, teammate):
    chunk = bonus.chunks.get()
    routes = ["documents", f"documents/{bonus.pk}", f"documents/{bonus.pk}/chunks", f"chunks/{chunk.pk}"]
    for route in routes:
        assert secrets_in(owner.get(route).json())
        shown = auditor.get(route).json()
        assert MASK in str(shown) and not secrets_in(shown)
    assert [teammate.get(route).status_code for route in routes[1:]] == [404] * 3

    (found,) = auditor.search("bonus of the directors")["results"]
    assert not secrets_in(found) and len(found["text"]) == len(chunk.text)
    assert found["trust_breakdown"]["access_control"] == 0.5 and found["trust_score"] < chunk.trust_score
    assert not auditor.search("bonus of the directors", trust_threshold=chunk.trust_score)["results"]

    answer = auditor.ask("How much is the yearly bonus of the directors?")
    assert answer["status"] == "answered" and f"R$ {MASK * 9}" in answer["text"] and not secrets_in(answer)
    assert {claim["verdict"] for claim in answer["claims"]} == {"supported"}
    assert any("partial access" in note for note in answer["notes"])
    page = auditor.browser.get(f"/conversations/{answer['conversation_id']}").text
    assert MASK in page and not secrets_in(page)


def test_results_do_not_depend_on_the_masked_values(owner, auditor):
    """Two worlds that differ only in what is masked look the same, whatever is guessed."""
    import_people(owner.viewer, b"name\nOdete Vilar\nSilas Prado")
    owner.add("The fee for parking is paid at the gate.", external_id="parking")
    worlds = []
    for values in (("ZX-4410", "9150", "five", "Odete Vilar"), ("QT-7082", "2377", "nine", "Silas Prado")):
        text = "Contract {} has a fee of {} dollars for {} years, signed by {}.".format(*values)
        owner.add(text, title=f"Contract {values[0]}", external_id="contract", **RESTRICTED)
        guesses = [
            "fee of contract ZX-4410",
            "fee of 9150 dollars",
            "contract for five years",
            "signed Odete Vilar",
        ]
        worlds.append(
            [
                [
                    (hit["external_id"], hit["text"], hit["relevance"])
                    for hit in auditor.search(guess)["results"]
                ]
                for guess in guesses
            ]
        )
    assert worlds[0] == worlds[1]
    assert any(hit[0] == "contract" for results in worlds[0] for hit in results)


def test_a_masked_chunk_is_placed_on_the_topic_by_what_is_shown_of_it(owner, auditor):
    owner.add("Orchids flower in spring and like shade. The delivery is free.")
    query = parse_query("What does the delivery cost?", "When do orchids flower? They flower in spring.")
    distances = []
    for price in ("9150", "2377"):
        text = f"Laptops come with a charger. The delivery costs {price} dollars."
        owner.add(text, external_id="laptops", **RESTRICTED)
        hits = find_candidates(auditor.viewer, query, 5, filters_for(auditor.viewer)).hits
        distances.append({hit.chunk.partial: hit.off_topic for hit in hits})
    assert distances[0] == distances[1]
    assert distances[0][True] > distances[0][False] == 0


def test_it_fails_closed(bonus, auditor):
    chunk = bonus.chunks.get()
    assert not Chunk.objects.for_viewer(auditor.viewer).exists()
    assert not find(auditor.viewer, parse_query("bonus of the directors"), 5, Filters()).hits
    assert auditor.post(f"chunks/{chunk.pk}/feedback", kind="validation").status_code == 404
    refused = auditor.browser.post(f"/passages/{chunk.pk}", {"kind": "validation"})
    assert refused.status_code == 403 and MASK in refused.text and not chunk.signals.exists()
    assert auditor.api.delete(f"/api/v1/documents/{bonus.pk}").status_code == 403
    shown = shown_chunks(auditor.viewer).or_404()
    for write in (shown.save, shown.refresh_from_db, shown.document.save):
        with pytest.raises(TypeError):
            write()


def test_links_do_not_confirm_a_guess(bonus, owner, auditor):
    chunk = bonus.chunks.get()
    before = auditor.get(f"chunks/{chunk.pk}").json()
    guess = auditor.add("The yearly bonus of the directors is R$ 10.000,00.").chunks.get()
    Link.objects.of_tenant(chunk.site_id).get_or_create(
        site_id=chunk.site_id,
        first=chunk,
        second=guess,
        first_sentence=1,
        second_sentence=0,
        relation="contradicts",
    )
    rescore(chunk.site_id, [chunk.pk, guess.pk], "linked")

    after = auditor.get(f"chunks/{chunk.pk}").json()
    assert owner.get(f"chunks/{chunk.pk}").json()["trust_breakdown"]["corroboration"] == 0.1
    assert (after["trust_score"], after["conflicts"]) == (before["trust_score"], [])
    assert auditor.get(f"chunks/{guess.pk}").json()["conflicts"] == []
    assert auditor.get(f"chunks/{chunk.pk}/history").json()["results"] == []


def test_the_masked_index_follows_the_directory_and_corrections(owner, auditor):
    chunk = owner.add("quirino sales signs the bonus of 900 dollars.", **RESTRICTED).chunks.get()
    assert "en:quirino" in chunk.masked_index.terms
    import_people(owner.viewer, b"name\nQuirino Sales")
    text = "The bonus is 750 dollars."
    corrected = owner.post(f"chunks/{chunk.pk}/feedback", kind="correction", text=text).json()
    sweep()

    for each in Chunk.unscoped.all():
        assert "en:bonus" in each.masked_index.terms
        assert not {"en:quirino", "900", "750"} & each.masked_index.terms.keys()
    assert auditor.get(f"chunks/{corrected['corrected_chunk_id']}").json()["text"] == text.replace(
        "750", MASK * 3
    )
