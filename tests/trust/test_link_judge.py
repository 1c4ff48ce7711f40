"""The judgement of two short documents, on the real models."""

import json

import pytest
from django.core.management import call_command

from assistant.documents.links import link_now
from evaluation.training import conflicts
from retrieval.text import negation
from trust.links.judge import fitted_stages
from trust.links.settlements import sides_of
from trust.links.statements import statements_of
from trust.models import Link

# Each: the relation, then each document as "title|text".
PAIRS = {
    "another figure, in another language": (
        "contradicts",
        "Gifts|Employees may accept gifts from suppliers worth up to R$ 150.",
        "Brindes|Os funcionários podem aceitar presentes de fornecedores de até R$ 900.",
    ),
    "a denial": (
        "contradicts",
        "Parking|Visitors are not allowed to park in the basement, because it floods.",
        "Tips|Visitors can park in the basement, no problem at all.",
    ),
    "another person in the post": (
        "contradicts",
        "Board|The board appointed Irene Falk as the chief auditor.",
        "Gossip|The new chief auditor is Tomas Quill, I think.",
    ),
    "another frequency": (
        "contradicts",
        "Tanks|The water tanks are cleaned once a month.",
        "Upkeep|The water tanks are cleaned twice a year.",
    ),
    "a bare reply in a chat": (
        "contradicts",
        "Library|The library opens at 8:15 am.",
        "Questions|What time does the library open? 9:45 am, I believe.",
    ),
    "a frequency and an interval": (
        "contradicts",
        "Tanks|The water tanks are cleaned once a week.",
        "Upkeep|The water tanks are cleaned every 20 days.",
    ),
    "a waived condition": (
        "contradicts",
        "Lockers|Members can use a locker without a deposit.",
        "Front desk|Members must pay a deposit to use a locker.",
    ),
    "two editions of a list": (
        "contradicts",
        "Perks|# Perks\n\n## Learning\n\n- Course budget: $900 a year",
        "Perks (old)|# Perks\n\n## Learning\n\n- Yearly budget for courses: $500",
    ),
    "a cancellation": (
        "contradicts",
        "Fair|The spring fair takes place on 12 May in the annex.",
        "Re: Fair|The spring fair on 12 May in the annex is cancelled.",
    ),
    "a decision that a later meeting reverses": (
        "contradicts",
        "Guild meeting, 9 April 2024|The board decided that the studio fee is $40 a month.",
        "Guild meeting, 11 June 2024|The board decided that the studio fee is $55 a month.",
    ),
    "two meetings' own figures": (
        None,
        "Guild meeting, 9 April 2024|There are 14 open repair requests.",
        "Guild meeting, 11 June 2024|There are 9 open repair requests.",
    ),
    "one duration in two units": (
        "corroborates",
        "Backups|Backups of the database are kept for 72 hours.",
        "Cópias|Guardamos as cópias de segurança do banco de dados por três dias.",
    ),
    "a forward": (
        "copy",
        "Canteen|The canteen serves lunch until half past two.",
        "Fwd: Canteen|See below.\n\nThe canteen serves lunch until half past two.",
    ),
    "two years": (
        None,
        "Results|Revenue in 2024 was R$ 5 million.",
        "Results|Revenue in 2025 was R$ 7 million.",
    ),
    "two branches": (
        None,
        "Loja de Recife|A loja de Recife tem 14 vendedores.",
        "Loja de Manaus|A loja de Manaus tem 23 vendedores.",
    ),
    "two kinds of customer": (
        None,
        "Terms for hotels|Hotels are billed monthly. The late fee is 2% of the invoice.",
        "Terms for schools|Schools are billed monthly. The late fee is 1% of the invoice.",
    ),
    "two limits": (None, "Travel|The hotel limit is $180 a night.", "Meals|The dinner limit is $45 a night."),
}


@pytest.mark.slow
@pytest.mark.parametrize(("relation", "one", "other"), PAIRS.values(), ids=PAIRS)
def test_relation(owner, relation, one, other):
    for title, text in (document.split("|") for document in (one, other)):
        owner.add(text, title=title)
    link_now(owner.site.pk)
    assert [link.relation for link in Link.unscoped.all()] == ([relation] if relation else [])


@pytest.mark.slow
def test_a_document_may_contradict_itself_but_never_confirms_itself(owner):
    rules = "## {}\n\nExpense claims must be sent within {} days of the trip. Receipts are kept for 72 hours."
    filler = "\n\n".join(
        f"## {topic}\n\n" + f"Ask the office about {topic}. " * 30 for topic in ("Desks", "Keys")
    )
    owner.add("\n\n".join([rules.format("In brief", 30), filler, rules.format("Claims", 14)]), title="Travel")
    link_now(owner.site.pk)
    (link,) = Link.unscoped.all()
    assert link.relation == "contradicts" and all("Expense claims" in side.text for side in sides_of(link))


def test_a_statement_is_what_a_sentence_asserts(owner):
    text = (
        "This edition supersedes all others. A client asked if we open on Sundays. "
        "Hi Ana, I heard that the fee rose from $40 to $70, according to Rui."
    )
    (statement,) = statements_of(owner.add(text).chunks.get()).values()
    assert statement.text == "The fee rose to $70."


@pytest.mark.parametrize(
    ("text", "affirmed"),
    [
        ("We don't ship ice.", "We ship ice."),
        ("It won't close.", "It will close."),
        ("Ela não abre.", "Ela abre."),
    ],
)
def test_taking_out_a_negation(text, affirmed):
    assert negation.affirmed(text) == affirmed


@pytest.mark.any_model
def test_a_fit_writes_a_file_that_linking_loads(tmp_path, settings, monkeypatch, db):
    written = (conflicts.WRITTEN / "en.txt").read_text().splitlines()[:120]
    (tmp_path / "en.txt").write_text("\n".join(written))
    monkeypatch.setattr(conflicts, "WRITTEN", tmp_path)
    texts = {"a": "The studio fee is $40 a month.", "b": "The studio fee is $55 a month."}
    rows = {
        "corpus": [{"id": name, "text": text} for name, text in texts.items()],
        "links": [{"a": "a", "b": "b", "relation": "contradicts", "quotes": list(texts.values())}],
    }
    for name, own in rows.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, own)))
    shipped = fitted_stages()
    call_command("fit_links", tmp_path, output=tmp_path / "conflicts.json")
    settings.LASTRO_FITTED = str(tmp_path)
    assert fitted_stages() != shipped
    assert [set(each.weights["figure"]) for each in fitted_stages()] == [
        set(s.weights["figure"]) for s in shipped
    ]
