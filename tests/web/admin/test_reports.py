"""What a manager takes away: the dashboard as a spreadsheet, and the audit log in words."""

import ast
import io
import re

import pytest
from django.conf import settings
from openpyxl import load_workbook

from assistant.ingest import delete_document
from tenancy.models import AuditEntry
from tests.support.fixtures import Person
from tests.support.ratings import add_ratings
from tests.support.reviews import bare_answer
from web.audit_words.sentences import SENTENCES

pytestmark = pytest.mark.any_model

QUALITY, LOG = "/admin/feedback/rating/", "/admin/tenancy/auditentry/"


def test_the_spreadsheet_has_the_figures_of_the_page(reviewer, site):
    add_ratings(site, up=25, down=15, model="large")  # 62.5%, which Excel would round the other way
    add_ratings(site, up=3, model="small")
    for question in ("=HYPERLINK(1)\x01", "Is 529.982.247-25 a CPF?"):
        bare_answer(site, question=question, status="abstained")
    page = reviewer.browser.get(QUALITY, {"days": 7}).text
    book = load_workbook(io.BytesIO(reviewer.browser.get(QUALITY, {"days": 7, "spreadsheet": ""}).content))
    rows = {sheet.title: list(sheet.iter_rows(min_row=2, values_only=True)) for sheet in book}

    rated_up, questions, declined = rows["Summary"][:3]
    assert (rated_up[1:3], questions[1], declined[1]) == ((28, 43), 45, 2)
    assert f"<dd>{rated_up[3]:.0%}</dd><dd>{rated_up[4]:.0%} to {rated_up[5]:.0%}, of 43" in page
    kinds = {row[1]: row[2:] for row in rows["By kind of answer"] if row[0] == "Model"}
    assert f"<b>{kinds['large'][2]:.0%}</b>" in page and kinds["small"][:3] == (3, 3, "too few to tell")
    assert len(rows["By day"]) == 7 and rows["By day"][-1][1:4] == (15, 28, 43)
    gaps = book["Knowledge gaps"]["A"][1:]
    assert len(gaps) == 3 and {cell.data_type for cell in gaps} == {"s"} and "529" not in str(rows)


def said(person):
    return [(each.who, each.what) for each in person.browser.get(LOG).context["cl"].result_list]


def test_the_log_is_in_words_and_names_only_what_one_may_see(owner, teammate, site):
    excluded = Person(site, "excluded", "admin")
    owner.browser.post(f"/admin/tenancy/membership/{teammate.membership.pk}/change/", {"role": "expert"})
    owner.browser.post(f"/admin/tenancy/membership/{teammate.membership.pk}/delete/", {"post": "yes"})
    document = owner.add("It is 12%.", title="Bonus of 529.982.247-25", groups=["board"])
    assert said(owner)[:3] == [
        ("owner", f"Uploaded the document “Bonus of {'█' * 14}”"),
        ("owner", "Removed teammate from the site"),
        ("owner", "Gave teammate the role of expert"),
    ]
    assert "Bonus" not in excluded.browser.get(LOG).text
    delete_document(owner.viewer, document)
    page = owner.browser.get(LOG).text
    assert "Bonus" not in page and "membership:" not in page and ">role_granted" not in page

    chosen = {"action": "download", "_selected_action": AuditEntry.unscoped.values_list("pk", flat=True)}
    assert '"owner","Deleted a document"' in owner.browser.post(LOG, chosen).getvalue().decode()


def test_every_action_that_is_written_out_has_its_words():
    packages = ("assistant", "defense", "feedback", "retrieval", "tenancy", "trust", "verification", "web")
    actions = {
        node.value
        for path in (path for name in packages for path in (settings.BASE_DIR / name).rglob("*.py"))
        if "audit" in (source := path.read_text())
        for call in ast.walk(ast.parse(source))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("audit", "audit_each", "_audit")
        for node in ast.walk(call.args[1])
        if isinstance(node, ast.Constant) and re.fullmatch(r"[a-z]+(_[a-z]+)+", str(node.value))
    }
    assert len(actions) > 50 and actions - SENTENCES.keys() == set()
