"""Corrections and settled conflicts through edits of their documents, and how a correction is aimed."""

import pytest

from tests.support.fixtures import Person
from trust.corrections import approve, correct, reject
from trust.links.settlements import settle
from trust.models import Correction, Link, Relation, Resolution

FEE, OTHER = "A replacement badge costs $15.", "Badges are printed at reception."
QUESTION = "How much does a replacement badge cost?"
TABLE = "| Item | Price | Lead time |\n|---|---|---|\n| Desk | $200 | 5 days |\n| Chair | $90 | 2 days |"


def version(person, text, **declared):
    return person.add(text, external_id="d", title="Office", **declared)


def current(document):
    return " ".join(chunk.current_text for chunk in document.chunks.all())


def test_corrections_outlive_a_heading_and_a_neighbour(owner, teammate):
    chunk = version(owner, f"# Badges\n{FEE} {OTHER}").chunks.get()
    applied = correct(owner.viewer, chunk, FEE.replace("15", "20"))
    waiting = correct(teammate.viewer, chunk, OTHER.replace("reception", "the gate"))
    document = version(owner, f"# Access cards\nAsk first. {FEE} {OTHER}")
    assert "$20" in current(document) and "$15" not in current(document)
    assert Correction.unscoped.get(pk=applied.pk).corrected_id == applied.corrected_id
    approve(owner.viewer, Correction.unscoped.get(pk=waiting.pk))
    assert "the gate" in current(document) and "reception" not in current(document)


def test_staff_are_asked_when_the_statement_itself_changes(owner, reviewer):
    chunk = version(owner, f"{FEE} {OTHER}", groups=["board"]).chunks.get()
    first = correct(owner.viewer, chunk, FEE.replace("15", "20"))
    last = correct(owner.viewer, first.corrected, FEE.replace("15", "25"))
    document = version(owner, f"{OTHER} {FEE.replace('15', '18')}", groups=[])
    assert "$18" in current(document) and "$2" not in current(document)
    assert list(Correction.unscoped.values_list("status", "sentences")) == [
        ("replaced", [1]),
        ("pending", [1]),
    ]
    url = f"/admin/trust/correction/{last.pk}/change/"
    assert FEE in owner.browser.get(url).text and reviewer.browser.get(url).status_code == 404
    assert "$25" in current(version(owner, FEE)) and "$15" not in current(document)
    version(owner, FEE.replace("15", "25"))
    assert Correction.unscoped.get(pk=last.pk).status == "adopted"


def test_a_correction_does_not_slip_to_the_same_words_elsewhere(owner):
    text = "# Lisbon\nThe fee is {}.\n# Porto\nThe fee is $5."
    correct(owner.viewer, version(owner, text.format("$5")).chunks.first(), "The fee is $7.")
    document = version(owner, text.format("$6"))
    assert "$7" not in current(document) and "$5" in current(document)
    assert Correction.unscoped.get().original.heading_path == ["Lisbon"]


@pytest.mark.slow
def test_a_settled_conflict_outlives_edits_and_shows_in_the_old_answer(owner):
    right = version(owner, f"{FEE} {OTHER}").chunks.get()
    wrong = owner.add(FEE.replace("15", "40"), external_id="memo", source_type="official").chunks.get()
    (link := Link.between(right, 0, wrong, 0, Relation.CONTRADICTS)).save()
    answer = owner.ask(QUESTION)
    settle(owner.viewer, link, Resolution.RIGHT, right.pk)
    assert "$40" in answer["text"] and FEE in str(owner.get(f"answers/{answer['id']}").json()["notes"])
    version(owner, "A replacem")
    version(owner, f"Bring a photo. {FEE}")
    memo = owner.add(f"{FEE.replace('15', '40')} Pay in cash.", external_id="memo", source_type="official")
    assert Link.unscoped.get().resolved_by == owner.user and "$40" not in current(memo)
    assert "$15" in owner.ask(QUESTION)["text"]


@pytest.mark.slow
def test_an_addition_strikes_nothing_out(owner):
    rule = "Employees get a parking space. They ask for it at reception."
    chunk = (document := version(owner, rule)).chunks.get()
    correct(owner.viewer, chunk, "This also applies to contractors.", quote=rule)
    assert all(each in current(document) for each in [*rule.split(". "), "contractors"])
    assert document.chunks.get(pk=chunk.pk).trust_score > 0.3
    assert "<del" not in owner.browser.get(f"/documents/{document.pk}").text


@pytest.mark.slow
def test_a_new_value_goes_into_its_row(owner):
    chunk = version(owner, f"# Furniture\n{TABLE}").chunks.get()
    assert (
        owner.post(f"chunks/{chunk.pk}/feedback", kind="correction", text="It is $230 now").status_code == 400
    )
    owner.ask("What is the price of the desk?")
    assert (
        owner.post(f"chunks/{chunk.pk}/feedback", kind="correction", text="It is $230 now").json()[
            "trust_score"
        ]
        > 0.3
    )
    assert Correction.unscoped.get().text == "Item: Desk; Price: $230; Lead time: 5 days"
    assert "5 days" in owner.ask("What is the lead time of the desk?")["text"]
    assert "$90" in owner.ask("What is the price of the chair?")["text"]


def test_an_edit_in_place_is_previewed_applied_and_undone(owner, expert, teammate):
    chunk = (document := version(owner, f"# Badges\n{FEE} {OTHER}")).chunks.get()
    url, form = f"/passages/{chunk.pk}", {"quote": chunk.text, "text": chunk.text.replace("15", "20")}
    assert f"{FEE} {OTHER}</textarea>" in expert.browser.get(url).text
    assert "<del>$15.</del><ins>$20.</ins>" in expert.browser.post(url, form | {"preview": "1"}).text
    assert not Correction.unscoped.exists()
    expert.browser.post(url, form | {"kind": "correction"})
    first = Correction.unscoped.get(text=FEE.replace("15", "20"), sentences=[1])
    second = correct(owner.viewer, chunk, FEE.replace("15", "30"))
    assert teammate.browser.post(url, {"undo": second.pk}).status_code == 403
    owner.browser.post(url, {"undo": second.pk})
    assert "$20" in current(document) and "$30" not in current(document)
    expert.browser.post(url, {"undo": first.pk})
    assert current(document) == chunk.text and document.chunks.get().trust_score == chunk.trust_score


def test_a_member_is_told_of_a_rejection_once_and_a_double_click_is_no_failure(owner, teammate):
    chunk = version(owner, f"{FEE} {OTHER}").chunks.get()
    refused, taken = (
        correct(teammate.viewer, chunk, text) for text in (FEE.replace("15", "1"), f"{OTHER[:-10]}the gate.")
    )
    reject(owner.viewer, refused)
    assert ["was rejected" in teammate.browser.get("/").text for _ in range(2)] == [True, False]
    for action, status in (("approve", 302), ("approve", 302), ("reject", 409)):
        assert (
            owner.browser.post(f"/admin/trust/correction/{taken.pk}/change/", {"action": action}).status_code
            == status
        )


@pytest.mark.parametrize("groups", [[], ["legal"]])
def test_a_version_for_new_readers_takes_a_corrected_value_but_nothing_that_it_left_out(owner, site, groups):
    lawyer, secret = Person(site, "lawyer", "admin", ["legal"]), "The vault code is 4417."
    chunk = version(owner, f"# Quartzo\n{FEE} {OTHER} {secret}", groups=["board"]).chunks.get()
    correct(owner.viewer, chunk, FEE.replace("15", "20"))
    correct(owner.viewer, chunk, "This also covers the quartzo merger team.", quote=OTHER)
    correct(owner.viewer, chunk, secret.replace("4417", "4418"))
    document = version(owner, f"# Badges\n{FEE} {OTHER}", groups=groups)
    queue = lawyer.browser.get("/admin/trust/correction/").text
    shown = f"{queue} {lawyer.get(f'documents/{document.pk}/chunks').text}"
    assert "$20" in shown and "quartzo" not in shown.lower()
    assert "vault" not in shown and "these groups: board" in queue
    assert Correction.unscoped.filter(status="pending").count() == 2


def test_a_heading_that_was_in_the_box_is_no_part_of_the_correction(owner):
    chunk = version(owner, f"# Badges\n{FEE}").chunks.get()
    assert correct(owner.viewer, chunk, chunk.text.replace("15", "20"), chunk.text).text == FEE.replace(
        "15", "20"
    )


def test_a_sentence_that_returns_to_new_readers_does_not_bring_what_was_added_to_it(owner):
    chunk = version(owner, OTHER, groups=["board"]).chunks.get()
    correct(owner.viewer, chunk, "This also covers the quartzo merger team.")
    version(owner, FEE)
    assert "quartzo" not in current(version(owner, OTHER, groups=[]))
    assert list(Correction.unscoped.values_list("status", "former_groups")) == [("pending", ["board"])]
