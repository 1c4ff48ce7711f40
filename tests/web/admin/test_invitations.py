import csv
import io
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from tenancy import password_links
from tenancy.accounts import grant_role
from tenancy.invitations import Invitee
from tenancy.models import Membership, Outgoing, User
from tests.support.mail_server import free_port, link_in
from web.admin.invitee_lists import read_invitees

pytestmark = pytest.mark.any_model

PEOPLE, PASSWORD, ANA = "/admin/tenancy/membership/", "a long enough one", "ana@example.com"


def invite(admin, people=ANA, **more):
    return admin.browser.post(
        f"{PEOPLE}invite/", {"site": admin.site.pk, "people": people, "role": "member", **more}
    )


def links(page):
    return [line.link for line in page.context["lines"]]


def follow(link, password=PASSWORD):
    """Returns the browser that set its password at the link, or None if the link does not work."""
    browser = Client()
    page = browser.get(urlsplit(link).path, follow=True)
    if "no longer works" in page.text:
        return None
    browser.post(page.redirect_chain[-1][0], {"new_password1": password, "new_password2": password})
    return browser


def signs_in(name=ANA, password=PASSWORD):
    browser = Client()
    if browser.post("/login", {"username": name, "password": password}).status_code == 302:
        return User.objects.get(pk=browser.session["_auth_user_id"]).username
    return None


def new_link(admin, address=ANA, action="show_links"):
    chosen = Membership.objects.of_tenant(admin.site.pk).get(user__email=address).pk
    return links(admin.browser.post(PEOPLE, {"action": action, "_selected_action": [chosen]}))[0]


@pytest.fixture
def later(monkeypatch):
    def after(**time):
        monkeypatch.setattr(password_links.tokens, "_now", lambda: datetime.now() + timedelta(**time))

    return after


@pytest.mark.parametrize(
    "text",
    [
        "email,name,role,groups\nana@example.com,Ana Sá,reviewer,hr\nrui@example.com,,,",
        "Equipe de 2026\n\nGrupos;Papel;Nome;Sobrenome;E-mail\r\n"
        "HR;Revisora;Ana;Sá;ANA@Example.com \r\n;;;;\r\n;;;;rui@example.com",
        "Ana Sá\tana@example.com\treviewer\thr\nrui@example.com",
        'rui@example.com; "Ana Sá" <ana@example.com>, Reviewer, hr',
        "email,name,role,group\nrui@example.com\nana@example.com,Ana Sá,,hr\nana@example.com,,reviewer,HR",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text):
    for encoding in ("utf-8-sig", "cp1252", "utf-16"):
        assert set(read_invitees(text.encode(encoding), {"hr"})) == {
            Invitee(ANA, "Ana Sá", "reviewer", ("hr",)),
            Invitee("rui@example.com"),
        }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{ANA}\nrui@example", "Line 2: “rui@example” is not an email address"),
        (f"{ANA}\nRui Prado", "Line 2: “Rui Prado” is not an email address"),
        (f"{ANA}, Payroll", "“Payroll” is no role or group"),
        (f"email,role\n{ANA},boss", "“boss” is not a role"),
        (f"email,role\n{ANA},admin\n{ANA},member", "another role on an earlier line"),
        ("email,role\n", "No email address"),
        (" ".join(f"p{n}@example.com" for n in range(2001)), "at most 2000"),
    ],
    ids=range(7),
)
def test_a_list_with_a_fault_names_it_and_adds_nobody(owner, text, cause):
    assert cause in invite(owner, text).text and User.objects.count() == 1


@given(st.text(' \t\n,;<>"@.ab') | st.binary().map(lambda data: data.decode("latin-1")))
def test_any_text_gives_addresses_or_a_cause(text):
    try:
        assert all(each.address.count("@") == 1 for each in read_invitees(text.encode(), ()))
    except ValidationError as error:
        assert error.messages


def test_with_no_mail_each_link_works_once(owner):
    file = SimpleUploadedFile("people.csv", f"email,groups\n{ANA},Sales\n".encode())
    (link,) = links(page := invite(owner, "", file=file))
    assert "New groups: sales" in page.text and signs_in() is None
    download = (
        owner.browser.post(f"{PEOPLE}links/", {"links": page.context["links"]}).getvalue().decode("utf-8-sig")
    )
    assert [row["email"] for row in csv.DictReader(io.StringIO(download))] == [ANA]

    assert follow(link).get("/").context["membership"].viewer().groups == ("sales",)
    assert follow(link, "another long one") is None
    assert signs_in("Ana@Example.com") == signs_in(f"ipe/matriz/{ANA}") == f"ipe/matriz/{ANA}"
    assert links(invite(owner)) == [""] and signs_in()


def test_links_expire_and_a_new_one_ends_the_last(owner, later):
    (first,) = links(invite(owner))
    second = new_link(owner)
    assert follow(first) is None
    later(days=7, minutes=1)
    assert follow(second) is None
    later(days=6)
    assert follow(second)

    reset = new_link(owner)
    later(days=7, minutes=1)
    assert follow(reset) is None and signs_in()


def test_a_link_opens_no_site_that_its_maker_does_not_run(owner, outsider):
    (link,) = links(invite(owner))
    grant_role(outsider.viewer, User.objects.get(email=ANA), "admin")
    assert follow(link) is None and new_link(owner) == new_link(outsider) == ""
    change = f"{PEOPLE}{Membership.objects.of_tenant(owner.site.pk).get(user__email=ANA).pk}/change/"
    owner.browser.post(change, {"role": "member", "email": "owner@example.com"})
    assert User.objects.filter(email=ANA).exists()


def test_another_organization_neither_learns_of_an_address_nor_takes_it(owner, outsider):
    follow(*links(invite(owner)))
    follow(*links(invite(outsider)), "their own password")
    assert (signs_in(), signs_in(password="their own password")) == (
        f"ipe/matriz/{ANA}",
        f"other/matriz/{ANA}",
    )
    follow(new_link(outsider))
    assert "several accounts" in Client().post("/login", {"username": ANA, "password": PASSWORD}).text


def test_a_colleague_at_another_site_keeps_one_account_unless_others_could_open_it(owner, neighbour):
    follow(*links(invite(neighbour, ANA)))
    follow(*links(invite(neighbour, "rui@example.com")))
    grant_role(neighbour.viewer, owner.user, "admin")
    assert links(invite(owner, "rui@example.com")) != [""]  # the neighbour is no administrator here
    grant_role(owner.viewer, neighbour.user, "admin")
    assert "Has a password already" in invite(owner).text
    assert User.objects.get(email=ANA).memberships.count() == 2


def test_a_corrected_address_takes_no_invitation_meant_for_the_old_one(owner):
    invite(owner)
    change = f"{PEOPLE}{Membership.unscoped.get(user__email=ANA).pk}/change/"
    owner.browser.post(change, {"role": "member", "name": "Ana", "email": "ana.sa@example.com"})
    assert "has another address now" in invite(owner, f"{ANA}, admin").text


def test_a_list_never_demotes_its_sender_nor_anyone_it_gives_no_role(owner, reviewer):
    User.objects.filter(pk=owner.user.pk).update(email="owner@example.com")
    User.objects.filter(pk=reviewer.user.pk).update(email=ANA)
    invite(owner, f"email,role,groups\nowner@example.com,member,\n{ANA},,hr")
    viewers = [each.viewer() for each in Membership.unscoped.order_by("pk")]
    assert [(each.role, each.groups) for each in viewers] == [("admin", ("board",)), ("reviewer", ("hr",))]


def test_a_removed_person_comes_back_with_a_new_password(owner, teammate):
    old_session = follow(*links(invite(owner)))
    for membership in Membership.unscoped.exclude(user=owner.user):
        owner.browser.post(f"{PEOPLE}{membership.pk}/delete/", {"post": "yes"})
    (link,) = links(invite(owner))
    assert old_session.get("/").status_code == 302 and signs_in() is None
    assert follow(link) and User.objects.filter(email=ANA).count() == 1

    added = owner.browser.post(f"{PEOPLE}add/", {"site": owner.site.pk, "name": "teammate", "role": "expert"})
    assert added.status_code == 302 and teammate.user.memberships.get().role == "expert"


def test_invitations_are_mailed_and_a_refused_address_is_shown(owner, mailbox, settings):
    settings.LASTRO_URL, mailbox.unknown = "https://lastro.example.com", {"gone@example.com"}
    owner.browser.post("/language", {"language": "pt-br"})
    assert links(invite(owner, f"{ANA}, gone@example.com")) == ["", ""]
    (message,) = mailbox.take()
    assert (message["To"], message["Subject"]) == (ANA, "Lastro: Você tem um convite")
    assert link_in(message).startswith("https://lastro.example.com/password/") and follow(link_in(message))
    assert "SMTPRecipientsRefused 550" in owner.browser.get(PEOPLE).text


def test_mail_waits_while_the_server_is_down(owner, mailbox, settings):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    invite(owner)
    assert mailbox.take() == [] and "Connection refused" in Outgoing.objects.get().error
    settings.EMAIL_PORT = port
    Outgoing.objects.update(due_at=owner.user.date_joined)
    assert len(mailbox.take()) == 1 and not Outgoing.objects.exists()


def test_a_forgotten_password_is_reset_without_revealing_who_has_an_account(owner, mailbox):
    invite(owner)
    old_session = follow(link_in(*mailbox.take()))

    def ask(address):
        page = Client().post("/password/forgot", {"email": address}, headers={"Host": "localhost"})
        return page.status_code, page.text.partition("<main")[2]

    assert ask(ANA) == ask("nobody@example.com")
    (message,) = mailbox.take()
    assert "localhost" not in link_in(message) and old_session.get("/").status_code == 200
    assert follow(link_in(message), "the second one") and signs_in(password="the second one")
    assert old_session.get("/").status_code == 302

    assert [ask(each)[0] for each in (ANA, "nobody@example.com") for _ in range(3)] == [200, 200, 429] * 2
    wrong = [
        Client().get(f"/password/{uid}/abc-123").text.partition("<main")[2] for uid in ("MQ", "OTk5OTk5", "!")
    ]
    assert len(set(wrong)) == 1


def test_with_no_mail_the_page_says_whom_to_ask(client, db):
    assert "Ask an administrator" in client.post("/password/forgot", {"email": ANA}).text
