"""What a document says of itself, as people see and correct it."""

from datetime import date

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from assistant.answer.evidence.occasions import select_occasion
from assistant.answer.evidence.scope import Scope
from assistant.documents.descriptions import describe_stored, undescribed
from retrieval.description.cover import Cover
from retrieval.description.dates import date_of, day_first_of
from retrieval.models import Chunk, Document
from retrieval.text.periods import read_when
from tests.support.fixtures import Person

pytestmark = pytest.mark.any_model

SAID = "The committee will buy a kiln."
FROM_NAME = ("2024-03-21", "file_name", "minutes")
PROSE = "Aos vinte e um dias do mês de março do ano de dois mil e vinte e quatro, reuniu-se o conselho."


def add(person, path, text, **declared):
    return person.add(ContentFile(text.encode(), name=path.split("/")[-1]), external_id=path, **declared)


def shown(person, document):
    described = person.get(f"documents/{document.pk}").json()
    day = described["published_at"] and described["published_at"][:10]
    return day, described["described_from"].get("published_at"), described["kind"]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", f"# Board meeting, 21 March 2024\n\n{SAID}", ("2024-03-21", "title", "minutes")),
        (
            "a.md",
            "# Ata\n\n**Data:** 21/03/24\n\nVamos comprar um forno.",
            ("2024-03-21", "opening", "minutes"),
        ),
        ("ata_7.txt", PROSE, ("2024-03-21", "opening", "minutes")),
        ("a.md", f"---\ntitle: Kilns\ndate: 2024-03-21\n---\n\n{SAID}", ("2024-03-21", "front_matter", "")),
        ("MINUTES_20240321.txt", SAID, ("2024-03-21", "file_name", "minutes")),
        ("meetings/2024/03/21/notes.txt", SAID, ("2024-03-21", "folder", "minutes")),
        (
            "a.md",
            f"# Minutes\n\nNext meeting: 21 March 2024\n\nDue date: 2024-04-02\n\n{SAID}",
            (None, None, "minutes"),
        ),
        ("a.md", "# Meeting rooms\n\nBook a room for a meeting by 21 March 2024.", (None, None, "")),
        ("a.md", f"# Minutes of 21 March 2999\n\n{SAID}", (None, None, "minutes")),
        ("a.csv", "Date,Item\n2024-03-21,Kiln\n", (None, None, "")),
        ("it/backup.md", "# Backup policy\n\nDisks are copied nightly.", (None, None, "policy")),
        ("backup/leave.md", "# Leave policy\n\nLeave is 20 days.", (None, None, "archived")),
        ("leave.md", "# Leave policy (DRAFT)\n\nLeave is 20 days.", (None, None, "draft")),
        ("a.md", "# Meeting rooms\n\nLast updated: 21 March 2024", ("2024-03-21", "opening", "")),
        ("a.md", "# Staff guide\n\n## Attendance\n\nBe on time.", (None, None, "")),
        ("a.md", f"# Policy committee minutes, 21 March 2024\n\n{SAID}", ("2024-03-21", "title", "minutes")),
        ("a.md", "# Fees\n\nPublished: 2020-01-01\n\nUpdated: 2024-03-21", ("2024-03-21", "opening", "")),
        ("2024-03-21.md", "# Minutes\n\n## Next meeting\n\nDate: 2 April 2024", FROM_NAME),
        ("2024-03-21.md", "# Minutes\n\nMinutes of 5 February 2024 approved", FROM_NAME),
        ("minutes-march-21-2024.txt", SAID, FROM_NAME),
        ("minutes_21_march_2024.txt", SAID, FROM_NAME),
        ("minutes 2024-03-21T10-00.txt", SAID, FROM_NAME),
        ("GMT20240321-140000_meeting.txt", SAID, FROM_NAME),
        ("minutes 24-03-21.txt", SAID, FROM_NAME),
        ("2024/3/21/README.md", f"# Board minutes\n\n{SAID}", ("2024-03-21", "folder", "minutes")),
        ("meetings/README.md", "# Minutes\n\nEach file here is one meeting.", (None, None, "")),
        ("release_1_2_10.txt", SAID, (None, None, "")),
        ("backup-restore.md", "# Backup: how to restore\n\nAsk Tom.", (None, None, "")),
        ("Database backup.txt", "Ask Tom.", (None, None, "")),
        ("leave_backup.md", "# Leave\n\nLeave is 20 days.", (None, None, "archived")),
        ("Old Policies/leave.md", "# Leave\n\nLeave is 20 days.", (None, None, "archived")),
        ("archive/minutes 2024-03-21.txt", SAID, ("2024-03-21", "file_name", "minutes")),
    ],
)
def test_date_and_kind(owner, path, text, expected):
    assert shown(owner, add(owner, path, text)) == expected


@given(
    st.dates(date(1990, 1, 1), date(2025, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%Y_%m_%d", "%d %B %Y"]),
)
def test_a_date_in_a_file_name_is_read_back(day, spelling):
    cover = Cover.of("Minutes", [SAID], f"minutes {day.strftime(spelling)}.txt", "")
    assert date_of(cover, True, date(2026, 1, 1)).day == day


@given(st.text("0123456789/-. maysinceMarchlt", max_size=30), st.sampled_from(["en", "pt"]))
def test_any_time_in_a_question_gives_days(text, language):
    if period := read_when(f"meeting {text}", language, date(2026, 1, 1)).period:
        assert all(isinstance(day, date) for day in period.days(2025))


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("What did the last meeting decide about the June event?", ["2025-12-01"]),
        ("What was decided in the last meeting about next year's budget?", ["2025-12-01"]),
        ("What was decided in the meeting of 5 March about the deadline of 30 June?", ["2025-03-05"]),
        ("What was said about the kiln in June?", ["2025-06-05"]),
        ("What was decided between March and May?", ["2025-03-05", "2025-05-18"]),
        ("What was decided in the last meeting of 2024?", ["2024-11-03"]),
        ("Who attended the first meeting of 2025?", ["2025-03-05"]),
        ("What was decided before May?", ["2024-11-03", "2025-03-05"]),
        ("O que foi decidido depois de 18/05?", ["2025-06-05", "2025-12-01"]),
        ("Summarize the last two meetings", ["2025-06-05", "2025-12-01"]),
        ("Resuma as três últimas reuniões", ["2025-05-18", "2025-06-05", "2025-12-01"]),
        ("Resuma a reunião de maio", ["2025-05-18"]),
        ("What was decided in the meeting before last?", ["2025-06-05"]),
        ("What was decided in the meeting of 19 May?", []),
        ("Can I book a meeting room in March?", None),
        ("What does the first session cost?", None),
        ("What should be on the agenda of a meeting?", None),
        ("What does the handbook say about leave in March?", None),
        ("What is on the agenda of the next meeting?", None),
    ],
)
def test_which_meetings_a_question_selects(owner, question, days):
    held = ("2024-11-03", "2025-03-05", "2025-05-18", "2025-06-05", "2025-12-01")
    day_of = {add(owner, f"{day}.md", f"# Board meeting\n\n{SAID}").pk: day for day in held}
    occasion = select_occasion(Scope(owner.viewer), question)
    assert (occasion and [day_of[pk] for pk in occasion.document_ids]) == days


def test_two_teams_are_two_series(owner):
    titles = (
        "Sales: weekly meeting, 2024-03-05",
        "Sales: weekly meeting, 2024-03-12",
        "Kilns: weekly meeting",
    )
    one, two, other = (
        add(owner, f"{n}.md", f"# {title}\n\nPresent: Ana, Rui").series for n, title in enumerate(titles)
    )
    assert one == two != other


def test_a_date_that_reads_two_ways_is_settled_by_the_file_name_or_else_named(owner):
    text = f"# Board minutes\n\nDate: 03/04/2024\n\n{SAID}"
    assert shown(owner, add(owner, "2024-04-03.md", text))[0] == "2024-04-03"
    page = owner.browser.get(f"/documents/{add(owner, 'a.md', text).pk}")
    assert "it may be 2024-04-03" in page.text


def test_what_people_declare_or_correct_prevails_and_outlives_a_version(owner):
    text = f"# Board meeting, 21 March 2024\n\n{SAID}"
    document = add(owner, "a.md", text)
    changes = {"published_at": "2024-03-22", "kind": "draft", "series": "Trustees"}
    edited = owner.api.patch(f"/api/v1/documents/{document.pk}", changes, format="json").json()
    assert set(edited["described_from"].values()) == {"edited"}
    again = add(owner, "a.md", f"{text} It is blue.")
    assert (again.kind, again.series) == ("draft", "Trustees")


def test_kind_and_date_spread_the_scores(owner, teammate):
    def score(person, path, top=""):
        return add(person, path, f"# Leave policy\n\n{top}\n\nLeave is 20 days.").chunks.first().trust_score

    dated, undated = score(owner, "a.md", f"Last updated: {date.today()}"), score(owner, "b.md")
    assert dated > 0.8 > undated > score(teammate, "c.md") > score(owner, "old/b.md")


def test_a_date_in_masked_text_stays_masked(owner):
    readers = {"groups": ["board"], "partial_groups": ["staff"]}
    document = add(owner, "kilns/a.md", f"# Board meeting, 21 March 2024\n\n{SAID}", **readers)
    clerk = Person(owner.site, "clerk", "member", ["staff"])
    seen = [
        clerk.get(f"documents/{document.pk}").json(),
        clerk.search("kiln"),
        clerk.ask("Who will buy a kiln?"),
    ]
    assert "kiln" in str(seen[1]) and "2024-03" not in str(seen) and "Board" not in seen[0]["series"]
    assert "kiln" not in clerk.browser.get("/search", {"q": "committee", "until": "2024-12-31"}).text
    assert "kiln" in owner.browser.get("/search", {"q": "committee", "until": "2024-12-31"}).text


def test_stored_documents_are_described_without_a_new_upload(owner):
    document = add(owner, "a.md", f"# Board meeting, 21 March 2024\n\n{SAID}")
    described = shown(owner, document)
    Document.unscoped.update(published_at=None, kind="", series="", described_from={}, description_version=0)
    Chunk.unscoped.update(trust_breakdown=document.chunks.get().trust_breakdown | {"temporal_relevance": 1})
    assert undescribed().exists()
    call_command("rescore", daily=True)
    assert shown(owner, document) == described and not undescribed().exists()
    assert document.chunks.get().trust_breakdown["temporal_relevance"] < 0.1


def test_an_ambiguous_date_follows_the_other_dates_of_the_whole_text(owner):
    filler = "\n\n".join(f"Item {number} was read." for number in range(30))
    document = add(owner, "a.md", f"# Board meeting\n\nDate: 03/04/2024\n\n{filler}\n\nPay by 25/06/2024.")
    assert shown(owner, document)[0] == "2024-04-03"
    Document.unscoped.update(day_first=None, description_version=1)
    describe_stored()
    stored = Document.unscoped.get()
    assert day_first_of(stored) is True and "other_date" not in stored.described_from


def test_the_sites_order_of_dates_reaches_stored_documents(owner, django_assert_num_queries):
    document = add(owner, "a.md", f"# Board meeting\n\nDate: 03/04/2024\n\n{SAID}")
    assert shown(owner, document) == ("2024-03-04", "opening", "minutes")
    assert day_first_of(document) is None
    site = document.site
    changed = {"name": site.name, "date_order": "day_first"}
    assert (
        owner.browser.post(reverse("admin:tenancy_site_change", args=[site.pk]), changed).status_code == 302
    )
    describe_stored()
    assert shown(owner, document) == ("2024-04-03", "opening", "minutes")
    stored = Document.unscoped.select_related("site").get()
    with django_assert_num_queries(0):
        assert day_first_of(stored) is True
