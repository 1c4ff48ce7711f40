import pytest
from django.core.files.base import ContentFile

from assistant.documents import integrity
from assistant.documents.links import link_now
from assistant.documents.versions import process
from assistant.ingest import delete_document, process_now, submit
from retrieval.documents import Declared
from retrieval.models import Chunk, Document, Revision
from tests.support.mail_files import eml, mbox
from trust.imports import import_people

pytestmark = pytest.mark.any_model

CHIEF = "Inês Brandão <ines@ipe.example>"
FREIGHT, DELIVERY = "O frete para Manaus custa R$ 480,00.", "A entrega dos moedores será em 14 de março."
FIRST = eml(f"{FREIGHT}\n\nAtt,\nInês", From=CHIEF, Message_ID="<1@ipe>", Date="28 Feb 2025 09:12 -0300")
REPLY = eml(
    f"{DELIVERY}\n\nEm sex., 28 de fev. de 2025 às 09:12, {CHIEF} escreveu:\n> {FREIGHT}\n>\n> Att,\n> Inês",
    Subject="Re: Entrega",
    References="<1@ipe>",
)


@pytest.fixture(autouse=True)
def _directory(owner):
    import_people(owner.viewer, "name,email,role\nInês Brandão,ines@ipe.example,chief_executive\n".encode())


def add(person, name, data, **declared):
    document = submit(person.viewer, ContentFile(data, name=name), Declared(**declared), queue=False)
    process_now(document)
    return document


def authority(document):
    return document.chunks.first().trust_breakdown["source_authority"]


def cited(person, question):
    answer = person.ask(question)
    assert answer["status"] == "answered", answer
    return answer["citations"][0]["quote"], answer["citations"][0]["location"]


def test_only_a_sender_that_someone_answers_for_has_authority(owner, teammate):
    def both(person, **headers):
        message = add(
            person, "a.eml", eml(attachments={"a.txt": b"Frete gratis."}, **{"From": CHIEF} | headers)
        )
        return authority(message), authority(message.children.get())

    assert both(owner) == (0.9, 0.9)
    assert both(owner, Subject="ENC: proposta") == (0.9, 0.5)
    assert both(teammate) == (0.5, 0.5)
    assert both(owner, Authentication_Results="mx; dmarc=fail") == (0.5, 0.5)
    assert both(owner, From="Inês Brandão <ines@elsewhere.example>") == (0.5, 0.5)
    assert authority(add(teammate, "a.mbox", mbox(FIRST)).children.get()) == 0.5
    assert authority(add(owner, "a.eml", eml(attachments={"b.eml": FIRST})).children.get()) == 0.5


def test_a_thread_answers_from_the_message_that_said_it(owner):
    mailbox = add(owner, "caixa.mbox", mbox(REPLY, FIRST))
    link_now(owner.site.pk)
    assert cited(owner, "Quanto custa o frete para Manaus?") == (
        FREIGHT,
        {"message": "Inês Brandão, 2025-02-28"},
    )
    assert cited(owner, "Quando será a entrega dos moedores?") == (
        DELIVERY,
        {"message": "Ana Prado, 2025-03-03"},
    )
    assert {chunk.trust_inputs["sources"] for chunk in Chunk.unscoped.all()} == {1}
    assert integrity.problems() == []
    assert owner.get(f"documents/{mailbox.pk}/chunks").json()["count"] == Chunk.unscoped.count()

    delete_document(owner.viewer, mailbox.children.get(author=CHIEF))
    place = {"message": "Ana Prado, 2025-03-03", "quoting": "Inês Brandão", "date": "2025-02-28"}
    assert cited(owner, "Quanto custa o frete para Manaus?") == (FREIGHT, place)
    quoted = owner.get(f"chunks/{Chunk.unscoped.get(extraction__method='quoted').pk}").json()
    assert quoted["trust_breakdown"]["source_authority"] == 0.5
    assert "Quoted" in quoted["explanation"]["source_authority"]


def test_a_quotation_answers_those_who_may_not_read_its_original(owner):
    add(owner, "a.eml", FIRST, groups=["board"], external_id="first")
    quotation = add(owner, "b.eml", REPLY).chunks.filter(extraction__method="quoted")
    assert FREIGHT in quotation.get().current_text
    add(owner, "a.eml", FIRST, groups=[], external_id="first")
    assert quotation.get().current_text == ""


def test_attachments_follow_their_message_in_access_versions_and_deletion(owner, teammate):
    files = {"frete.txt": FREIGHT.encode(), "planta.dwg": b"AC1027"}
    message = add(owner, "a.eml", eml(attachments=files), external_id="m")
    assert dict(message.children.values_list("part", "status")) == {
        "frete.txt": "ready",
        "planta.dwg": "failed",
    }
    assert teammate.search("frete para Manaus")["results"][0]["external_id"] == "m#frete.txt"
    assert "external_id" in owner.post("documents", text=DELIVERY, external_id="m#frete.txt").json()

    closed = ContentFile(eml(attachments={"frete.txt": DELIVERY.encode()}), name="a.eml")
    submit(owner.viewer, closed, Declared(external_id="m", groups=["board"]), queue=False)
    process(message.revisions.latest("pk").pk)
    waiting = message.children.get(status="queued").revisions.latest("pk").pk
    assert teammate.search("frete para Manaus")["results"] == []
    process(waiting)
    assert list(message.children.get().chunks.values_list("text", "groups")) == [(DELIVERY, ["board"])]

    delete_document(owner.viewer, message)
    assert not (Document.unscoped.exists() or Revision.unscoped.exists())


def test_the_worker_reads_attachments_down_to_the_limit(owner, settings, django_capture_on_commit_callbacks):
    settings.LASTRO_MAX_ATTACHMENT_DEPTH = 1
    nested = eml(attachments={"b.eml": eml(attachments={"c.txt": b"Frete."})})
    with django_capture_on_commit_callbacks(execute=True):
        submit(owner.viewer, ContentFile(nested, name="a.eml"), Declared())
    statuses = dict(Document.unscoped.values_list("part", "status"))
    assert statuses == {"": "ready", "b.eml": "ready", "c.txt": "failed"}
    assert "nested" in Document.unscoped.get(part="c.txt").error


def test_a_meeting_answers_with_who_said_it_and_when(owner):
    captions = (
        "WEBVTT\n\n00:00:03.000 --> 00:00:06.000\n<v Ana Prado>Bom dia a todos, vamos começar.</v>\n\n"
        "00:12:40.000 --> 00:12:43.000\n<v Rui Lobo>A reforma do galpão vai custar</v>\n\n"
        "00:12:43.000 --> 00:12:45.000\n<v Rui Lobo>R$ 85 mil.</v>\n\n"
        "00:13:00.000 --> 00:13:04.000\n<v Ana Prado>Eu mando a ata amanhã.</v>\n"
    )
    chunk = add(owner, "reunião.vtt", captions.encode()).chunks.get()
    assert cited(owner, "Quanto vai custar a reforma do galpão?") == (
        "Rui Lobo: A reforma do galpão vai custar R$ 85 mil.",
        {"time": "00:12:40", "speaker": "Rui Lobo"},
    )
    assert chunk.trust_breakdown["extraction_quality"] == 0.6
    assert "transcript" in owner.get(f"chunks/{chunk.pk}").json()["explanation"]["extraction_quality"]
