import pytest

from inference import InferenceError
from retrieval.text.courtesies import without_frame

RETURNS = "Customers may return any bicycle within 45 days of delivery."
WARRANTY = "A garantia do quadro é de cinco anos."


def check(person, text):
    return person.browser.post("/check", {"answer": text}, follow=True)


def verdicts(page):
    return [claim["verdict"] for claim in page.context["claims"].values()]


def test_each_claim_of_an_email_is_marked_beside_its_source(owner, teammate):
    owner.add(RETURNS, title="Returns")
    owner.add(WARRANTY, title="Garantia")
    claims = [RETURNS, "A garantia do quadro é de dois anos.", "Otávio coordenou a resposta ao incidente."]
    page = check(teammate, f"Hi Ana,\r\n\r\n{' '.join(claims)}\r\n\r\nBest,\r\nTom")

    assert verdicts(page) == ["supported", "contradicted", "unsupported"]
    assert [piece.text for piece in page.context["pieces"] if piece.claim] == claims
    assert all(f'<mark data-evidence="found">{text}</mark>' in page.text for text in (RETURNS, WARRANTY))


def test_only_what_the_person_may_read_confirms_a_claim(owner, teammate, neighbour, outsider):
    owner.add(RETURNS, title="Board minutes", groups=["board"])
    assert verdicts(check(owner, RETURNS)) == ["supported"]
    for person in (teammate, neighbour, outsider):
        page = check(person, RETURNS)
        assert verdicts(page) == ["unsupported"] and "Board minutes" not in page.text


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (" ", 400, "Paste a text first"),
        ("a" * 20_001, 400, "Shorten it to 20000"),
        (" ".join(f"Shop {n} opens at nine." for n in range(101)), 400, "Check it in parts"),
        ("Olá, Rui!\n\nObrigada,\nAna", 200, "states nothing that can be checked"),
    ],
    ids=["blank", "long", "many claims", "no claim"],
)
def test_a_text_that_cannot_be_checked_is_explained_and_kept(teammate, text, status, said):
    page = check(teammate, text)
    assert page.status_code == status and said in page.text and f"{text}</textarea>" in page.text


def test_models_being_down_loses_nothing(teammate, monkeypatch):
    def down(*args, **options):
        raise InferenceError("down")

    monkeypatch.setattr("web.pages.check.check_text", down)
    page = check(teammate, RETURNS)
    assert page.status_code == 503 and f"{RETURNS}</textarea>" in page.text


@pytest.mark.parametrize(
    "text",
    [
        "Hi Ana, the shop is closed.\nIt opens on Monday.",
        "Caro demais.\nCusta R$ 90.",
        "The winner:\nBest bicycle of 2025",
        "Thanks\nReturns are free.",
    ],
)
def test_a_statement_is_not_taken_for_a_greeting_or_a_signature(text):
    assert without_frame(text) == text
