"""Questions about meetings and mail, on the real models."""

import pytest
from django.core.files.base import ContentFile

import inference
from assistant.documents.links import link_now
from assistant.ingest import process_now, submit
from retrieval.documents import Declared
from retrieval.models import Document
from retrieval.readers import read
from tests.support.mail_files import eml, mbox
from trust.links.settlements import still_open
from trust.models import Link

pytestmark = pytest.mark.slow

MINUTES = {
    "2024-04-09": """## Present\n\n- Alba Reyes\n- Tom Okafor\n
## Discussion\n\n- Kiln repair\n  - Waiting for the supplier's quote.\n
## Decisions\n\n- The studio fee is $40 a month.\n
## Actions\n\n- Tom will order clay by 14 May 2024.""",
    "2024-05-14": """## Present\n\n- Alba Reyes\n- Nia Brandt\n
## Discussion\n\n- Kiln repair\n  - The quote came, and Nia is comparing it.\n
## Decisions\n\n- The spring fair will have six stalls.\n
## Actions\n\n- Nia will print the posters.""",
    "2024-06-11": """## Present\n\n- Tom Okafor\n- Nia Brandt\n
## Discussion\n\n- Kiln repair\n  - Finished, and it fires again.\n
## Decisions\n\n- The studio fee is $55 a month.""",
}
THREAD = [
    ("Alba Reyes", "3", "Hi all,\n\nThe glaze workshop is on 18 July at 6pm, in the annex.\n\nBest,\nAlba"),
    ("Tom Okafor", "4", "Who brings the aprons?"),
    ("Nia Brandt", "5", "Tom Okafor wrote:\n| Who brings the aprons?\n\nI do, twelve of them."),
    ("Alba Reyes", "8", "The annex is flooded, so the workshop is postponed to 25 July."),
]


@pytest.fixture(autouse=True)
def _models_run_once_for_each_input(tmp_path_factory):
    with inference.remembering(tmp_path_factory.getbasetemp() / "records.sqlite"):
        yield


@pytest.fixture
def minutes(owner):
    for day in sorted(MINUTES, reverse=True):
        upload = ContentFile(f"# Pottery guild meeting\n\n{MINUTES[day]}".encode(), name=f"{day}.md")
        owner.add(upload, external_id=day)


@pytest.fixture
def thread(owner):
    messages = [
        eml(
            text,
            From=f"{name} <{name.split()[0].lower()}@guild.example>",
            Subject="Glaze workshop",
            Date=f"{day} Jul 2024 22:30 -0300",
            Message_ID=f"<{day}@guild>",
            References="<3@guild>",
        )
        for name, day, text in THREAD
    ]
    process_now(submit(owner.viewer, ContentFile(mbox(*messages), name="a.mbox"), Declared(), queue=False))


def meetings_cited(person, question):
    answer = person.ask(question)
    return list(dict.fromkeys(each["external_id"] for each in answer["citations"])), answer["text"]


def test_a_meeting_is_selected_by_its_own_date(owner, teammate, minutes):
    latest = Document.unscoped.get(external_id="2024-06-11")
    owner.api.patch(f"/api/v1/documents/{latest.pk}", {"groups": ["board"]}, format="json")
    for question, day, has, lacks in [
        ("What was decided in the last meeting?", "2024-06-11", "$55", "Kiln"),
        ("what were the actions of the meeting of 14/05", "2024-05-14", "posters", "clay"),
        ("Quem participou da reunião de abril?", "2024-04-09", "Tom Okafor", "fee"),
        ("Summarize the meeting of May 14", "2024-05-14", "six stalls", "Alba"),
        ("When was the last meeting?", "2024-06-11", "2024-06-11", "$55"),
    ]:
        cited, text = meetings_cited(owner, question)
        assert (cited, has in text, lacks in text) == ([day], True, False), text
    assert meetings_cited(owner, "What was decided since May?")[0] == ["2024-05-14", "2024-06-11"]
    assert meetings_cited(teammate, "What was decided in the last meeting?")[0] == ["2024-05-14"]
    for person, day in ((owner, "15 May 2024"), (teammate, "11 June 2024")):
        declined = person.ask(f"What was decided in the meeting of {day}?")
        assert (declined["status"], declined["nearest"]) == ("abstained", [])


def test_a_topic_is_followed_through_the_meetings(owner, minutes):
    cited, text = meetings_cited(owner, "What is the status of the kiln repair?")
    assert cited[0] == "2024-06-11" and text.index("Finished") < text.index("Earlier")
    assert meetings_cited(owner, "What changed about the kiln repair?")[0] == sorted(MINUTES)


def test_a_later_decision_supersedes_without_staff(owner, minutes):
    link_now(owner.site.pk)
    answer = owner.ask("How much is the studio fee?")
    assert "$55" in answer["citations"][0]["quote"] and not answer["needs_review"]
    assert ["$40" in each["quote"] for each in answer["conflicts"]] == [True]
    (link,) = Link.unscoped.filter(relation="contradicts")
    earlier, later = sorted((link.first, link.second), key=lambda chunk: chunk.document.external_id)
    assert earlier.trust_breakdown["corroboration"] == 0.1 < later.trust_breakdown["corroboration"]
    assert not still_open(Link.unscoped.all()).exists()
    then = owner.ask("What was decided in the meeting of 9 April?")
    assert "$40" in then["text"] and "$55" in then["conflicts"][0]["quote"]
    assert then["confidence"]["level"] != "high"


def test_a_later_policy_prevails_over_minutes(owner, minutes):
    owner.add("# Fee policy\n\nUpdated: 2025-01-10\n\nThe studio fee is $70 a month.", external_id="policy")
    link_now(owner.site.pk)
    assert "$70" in owner.ask("How much is the guild's studio fee?")["citations"][0]["quote"]


@pytest.mark.parametrize(("path", "top"), [("backup/kilns.md", ""), ("a.md", "Updated: 2019-01-10")])
def test_the_current_edition_answers_before_any_link_is_found(owner, path, top):
    pages = {
        path: f"{top}\n\nTo book the kiln, write to Tom, who keeps the kiln's bookings.",
        "kilns.md": "Updated: 2021-03-01\n\nThe kiln is booked in the members' calendar.",
    }
    for name, text in pages.items():
        owner.add(ContentFile(f"# Kilns\n\n{text}".encode(), name="kilns.md"), external_id=name)
    assert meetings_cited(owner, "How do I book the kiln?")[0] == ["kilns.md"]


def test_a_thread_is_read_as_a_whole(owner, thread):
    moved = owner.ask("When is the glaze workshop?")
    assert moved["text"].startswith("Alba Reyes, 2024-07-08:") and "25 July" in moved["citations"][0]["quote"]
    assert moved["confidence"]["level"] != "high"
    assert "twelve of them" in owner.ask("Who brings the aprons?")["text"]
    written = owner.ask("What did Alba write on 3 July 2024?")["text"]
    assert "18 July" in written and not [each for each in ("Hi all", "Best", "25 July") if each in written]


def test_an_answer_between_quoted_lines_keeps_its_question():
    blocks = read(
        "a.eml", eml("Tom wrote:\n| It is blue. Is it dry?\n\nYes.\n\n| And fired?\n\nNot yet.")
    ).blocks
    own = [
        each.text
        for each in blocks
        if each.extraction.method == "written" and each.kind in ("paragraph", "quoted")
    ]
    assert own == ["> Is it dry?", "Yes.", "> And fired?", "Not yet."]


def test_minutes_that_name_speakers_are_no_transcript():
    talk = "Alba: I think we should wait for it.\nTom: I will ask them again today."
    blocks = read("a.md", "\n\n".join(f"* Item {name}\n\n{talk}" for name in "ABC").encode()).blocks
    assert [each.text for each in blocks if each.kind == "item"] == ["* Item A", "* Item B", "* Item C"]
