import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from assistant.tasks import sweep
from retrieval.models import Document
from trust.changes import switch_ontology
from trust.directory import author_roles, expert_topics
from trust.imports import concepts_in_csv, import_concepts, import_people
from trust.models import Concept, MailDomain, Person, Term
from trust.ontology.matches import commonest_unmatched
from trust.ontology.terms import candidates
from trust.ontology.vocabulary import Vocabulary
from trust.scores import rescore
from trust.topics import infer_topic

pytestmark = pytest.mark.any_model

PEOPLE = "name,email,role\nInês Brandão,ines@ipe.example,chief_executive\nCaio Reis,,executive\n"


def dimension(document, name):
    return document.chunks.get().trust_breakdown[name]


def define(person, table):
    import_concepts(person.viewer, concepts_in_csv(table.encode()))


def test_roles_go_by_address_then_domain_and_by_name_only_without_one(owner, outsider):
    import_people(owner.viewer, PEOPLE.encode())
    MailDomain.objects.create(organization=owner.site.organization, domain="ipe.example")
    expected = {
        "INES@ipe.example": "chief_executive",
        "Brandão, Ines": "chief_executive",
        "Caio Reis (CFO)": "executive",
        "Caio Reis <caio@mail.ipe.example>": "executive",
        "Inês Brandão <other@ipe.example>": "colleague",
        "Inês Brandão <ines@notipe.example>": "outsider",
        '"ines@ipe.example" <thief@elsewhere.example>': "outsider",
        "Nobody Known": "",
        "": "",
    }
    assert author_roles(owner.site.pk, expected) == expected
    assert author_roles(outsider.site.pk, ["Caio Reis"]) == {"Caio Reis": ""}


def test_authority_follows_the_directory_unless_the_sender_failed_authentication(owner):
    email = owner.add("Prices hold.", source_type="colleague_email", author="ines@ipe.example")
    memo = owner.add("Doors lock.", source_type="memo", channel="intranet", author="Caio Reis")
    assert [dimension(each, "source_authority") for each in (email, memo)] == [0.5, 0.85]

    upload = {
        "organization": owner.site.organization_id,
        "file": SimpleUploadedFile("p.csv", PEOPLE.encode()),
    }
    assert owner.browser.post("/admin/trust/person/import/", upload).status_code == 302
    sweep()
    assert [dimension(each, "source_authority") for each in (email, memo)] == [0.9, 0.95]
    assert email.chunks.get().history.last().reason == "directory"

    Document.unscoped.filter(pk=email.pk).update(sender_verified=False)
    rescore(email.site_id, email.chunks.values_list("pk", flat=True), "rescored")
    assert dimension(email, "source_authority") == 0.5


def test_a_member_gains_nothing_by_naming_an_executive(owner, teammate):
    import_people(owner.viewer, PEOPLE.encode())
    refused = teammate.post(
        "documents", text="Pay me.", source_type="colleague_email", author="ines@ipe.example"
    )
    assert refused.status_code == 400 and "author" in refused.json()
    assert dimension(teammate.add("Pay me.", author="Inês Brandão"), "source_authority") == 0.5
    chat = teammate.add("Pay me now.", source_type="chat", channel="email", author="Caio Reis")
    assert dimension(chat, "source_authority") == 0.4


@pytest.mark.parametrize(
    "data",
    [
        'name,email,role,user,topics\nJoão Sá,j@ipe.example,executive,expert,"product, financial"\n'.encode(),
        "Pessoas;;;;\r\n\r\nNOME;E-mail;Cargo;Usuário;Temas\r\n;;;;\r\n"
        "João Sá ;J@Ipe.Example;Diretor;Expert;Financial, Product\r\n".encode("cp1252"),
        "Topics\tRole\tName\tEmail\tUser\n"
        "product|financial\tExecutive\tJoão Sá\tj@ipe.example\texpert".encode("utf-16"),
        "sep=,\nname,email,role,user,topics\nJoão Sá,j@ipe.example,executive,expert,product;financial".encode(
            "utf-8-sig"
        ),
    ],
)
def test_people_are_read_as_spreadsheets_save_them(owner, expert, data):
    assert [import_people(owner.viewer, data) for _ in range(2)] == [1, 1]
    assert list(Person.unscoped.values_list("name", "email", "role")) == [
        ("João Sá", "j@ipe.example", "executive")
    ]
    listed = expert_topics(owner.site.pk, [expert.user.pk, owner.user.pk])
    assert listed == {expert.user.pk: {"financial", "product"}, owner.user.pk: set()}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"name,role\nAna,executive\nBia,queen", "Line 3: “queen” is not a role"),
        (b"name,email\nAna,not an address", "Line 2: email"),
        (b"name,user\nAna,outsider", "no user “outsider”"),
        (b"name,topics\nAna,product,financial", "more cells"),
        (b'name\n"Ana\nBia', "quotation marks"),
        (b"Ana,executive", "No header"),
        (b"\x00\x01\x02\xff" * 9, "not a text file|No header"),
        (b"name\n" + b"a\n" * 20_001, "limit of 20000 rows"),
    ],
    ids=range(8),
)
def test_a_bad_table_names_its_fault_and_imports_nothing(owner, outsider, data, cause):
    with pytest.raises(ValidationError, match=cause):
        import_people(owner.viewer, data)
    assert not Person.unscoped.exists()


def test_the_admin_refuses_a_duplicate_and_another_tenant(owner, outsider):
    define(owner, "name\nKiln\nGlaze")
    glaze = Concept.unscoped.get(name="Glaze")
    assert (
        "already exists"
        in owner.browser.post(f"/admin/trust/concept/{glaze.pk}/change/", {"name": "Kiln"}).text
    )
    upload = {"organization": owner.site.organization_id, "file": SimpleUploadedFile("c.csv", b"name\nClay")}
    assert outsider.browser.post("/admin/trust/concept/import/", upload).status_code == 200
    assert (
        owner.browser.post(
            "/admin/trust/person/add/",
            {
                "organization": owner.site.organization_id,
                "role": "colleague",
                "name": "Ana",
                "user": owner.user.pk,
            },
        ).status_code
        == 302
    )
    assert Concept.unscoped.count() == 2


def test_terms_are_acronyms_and_names_not_every_word():
    sentence = (
        "The OKRs of Projeto Fênix go to Salesforce on Monday, for USD 40, as chapter IV and PPR-9087 say."
    )
    assert [term.text for term in candidates(sentence)] == ["OKR", "Projeto Fênix", "Salesforce"]
    assert not list(candidates("Payment is due soon.")) and not list(candidates("DO NOT OPEN THE GATE"))


def test_the_longest_name_matches_and_an_acronym_needs_its_capitals():
    vocabulary = Vocabulary(
        [(1, "Information Technology", ["IT"]), (2, "Nota", []), (3, "Nota Fiscal", ["NF"])]
    )
    text = "Send it to IT with the notas fiscal."
    assert [(text[m.start : m.end], *m.concepts) for m in vocabulary.mentions(text)] == [
        ("IT", 1),
        ("notas fiscal", 3),
    ]
    assert vocabulary.rewordings("is it on the nf?") == ["is it on the Nota Fiscal?"]


@pytest.mark.real_models
def test_consistency_is_neutral_until_switched_on_and_then_counts_matches(owner, reviewer):
    define(
        owner,
        "name;aliases;definition\nCentro de distribuição;;armazém de onde saem as entregas\n"
        "Purchase order;PO, OC;\nOpportunity cost;OC;\nOperations centre;CO;\nCompliance officer;CO;",
    )
    known = owner.add("Each PO, or OC, goes to the Distribution Center.")
    mixed = owner.add("Each PO needs a KYC and the word of the CO.")
    plain, closed = (
        owner.add("Doors lock at night."),
        owner.add("Ask for the KYC and the NDA.", groups=["board"]),
    )
    assert dimension(known, "semantic_consistency") == 0.5

    assert reviewer.browser.post("/admin/trust/ontology/", {"switch": "on"}).status_code == 302
    sweep()
    assert [dimension(each, "semantic_consistency") for each in (known, mixed, plain, closed)] == [
        1,
        0.25,
        0.5,
        0,
    ]
    assert Term.unscoped.get(match="meaning").text == "Distribution Center"
    assert commonest_unmatched(owner.viewer)[0] == {"text": "KYC", "why": "undefined", "chunks": 2}
    page = reviewer.browser.get("/admin/trust/ontology/").text
    assert "KYC" in page and "NDA" not in page

    switch_ontology(owner.viewer, False)
    sweep()
    assert dimension(known, "semantic_consistency") == 0.5


def test_an_alias_finds_an_answer(owner):
    owner.add("The Harbour Renewal programme is led by Marta Quintela.")
    question = "Who leads Kestrel?"
    assert owner.ask(question)["status"] == "abstained"
    define(owner, "name,aliases\nHarbour Renewal,Kestrel")
    assert "Marta Quintela" in owner.ask(question)["text"]


@pytest.mark.parametrize(
    ("title", "text", "topic"),
    [
        ("", "A receita do trimestre subiu e a margem caiu.", "financial"),
        ("Budget", "We plan to spend less.", "financial"),
        ("", "The new release adds two features.", "product"),
        ("Política de viagens", "O orçamento da diária é de R$ 300.", "process"),
        ("", "A empresa foi fundada na década de 1980.", "history"),
        ("", "Bring cash for lunch.", ""),
    ],
)
def test_topics_are_inferred_in_both_languages(title, text, topic):
    assert infer_topic(title, text) == topic


def test_a_declared_topic_beats_the_inferred_one(owner):
    text = "Revenue and profit rose."
    topics = [
        owner.add(text, **given).chunks.get().trust_inputs["topic"] for given in ({}, {"topic": "History"})
    ]
    assert topics == ["financial", "history"]
