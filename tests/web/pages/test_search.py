from datetime import UTC, datetime

import pytest
from django.core.files.base import ContentFile

from web.templatetags.lastro import trust_figure

pytestmark = pytest.mark.any_model


def search(person, **filters):
    return person.browser.get("/search", {"q": "greenhouse watering"} | filters)


def test_filters_by_type_date_and_trust(owner):
    old = datetime(2020, 5, 10, 12, tzinfo=UTC)
    owner.add("The greenhouse is watered every morning.", title="Rule", source_type="official")
    owner.add("Someone waters the greenhouse by hand.", title="Talk", source_type="chat", published_at=old)

    def titles(**filters):
        return {each["chunk"].document.title for each in search(owner, **filters).context["results"]}

    assert titles() == {"Rule", "Talk"}
    assert titles(type="chat") == titles(since="2020-05-10", until="2020-05-10") == {"Talk"}
    assert titles(since="2020-05-11") == titles(threshold="0.6") == {"Rule"}
    assert "Search every type and date" in search(owner, type="memo").text


def test_a_result_marks_a_sentence_and_names_its_headings_once(owner):
    owner.add(ContentFile(b"# Garden\n\n## Greenhouse watering\n\nIt is done at 7.", "garden.md"))
    page = search(owner)
    assert [(piece.text, piece.key) for piece in page.context["results"][0]["pieces"]] == [
        ("It is done at 7.", "found")
    ]
    assert "<span>Greenhouse watering, line 5</span>" in page.text


@pytest.mark.parametrize(
    ("filters", "error"),
    [
        ({"since": "2021-01-02", "until": "2021-01-01"}, "comes before the first"),
        ({"since": "soon"}, "valid date"),
        ({"threshold": "2"}, "from 0 to 1"),
        ({"type": "poem"}, "valid choice"),
    ],
)
def test_a_bad_filter_is_explained(teammate, filters, error):
    page = search(teammate, **filters)
    assert page.status_code == 400 and error in page.text


@pytest.mark.parametrize(
    ("score", "shown"), [(0.803, "0.81"), (0.8, "0.80"), (0.497, "0.49"), (0.756, "0.76")]
)
def test_a_score_is_not_rounded_into_another_badge(score, shown):
    assert trust_figure(score) == shown


def test_the_marked_sentence_has_the_word_that_was_searched_for(owner):
    sentence = "Quem quiser tirar férias em dezembro precisa avisar a liderança até o fim do mês."
    owner.add(f"{sentence}\n\nAbraço,\n\nRute", title="Férias de fim de ano")
    assert search(owner, q="férias").context["results"][0]["quote"] == sentence
