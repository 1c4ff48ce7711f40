from io import StringIO

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from rest_framework.test import APIClient

from retrieval.models import Document
from tenancy.accounts import ensure_operator, ensure_user
from tenancy.keys import revoke_key
from tenancy.models import ApiKey, AuditEntry, Group
from tenancy.scoped_models import ScopedModel, UnscopedQuery

pytestmark = pytest.mark.any_model

OURS = {"tenancy", "retrieval", "verification", "trust", "defense", "feedback", "assistant"}


def create_key(*arguments):
    printed = StringIO()
    call_command("create_key", *arguments, stdout=printed)
    return printed.getvalue()


def status_with(key):
    return APIClient(HTTP_AUTHORIZATION=f"Bearer {key}").get("/api/v1/status").status_code


def test_every_model_that_holds_a_tenants_data_is_scoped():
    unscoped = {
        model.__name__
        for model in apps.get_models()
        if model._meta.app_label in OURS and not issubclass(model, ScopedModel)
    }
    accounts = {"User", "OutsideIdentity", "Outgoing"}
    assert unscoped == accounts | {"Organization", "Site", "VectorSpace", "DiscardedFile", "LanguageModel"}


@pytest.mark.parametrize(
    "query", [lambda rows: rows.all(), lambda rows: rows.exists(), lambda rows: rows.of_tenant(None)]
)
def test_a_query_with_no_tenant_fails(query):
    with pytest.raises(UnscopedQuery):
        query(Document.objects)


def test_a_viewer_sees_only_their_site_and_no_viewer_sees_nothing(owner, neighbour, outsider):
    assert [group.site for group in Group.objects.for_viewer(owner.viewer)] == [owner.site]
    assert not Group.objects.for_viewer().exists()


def test_create_key_prints_only_a_key_that_is_stored_hashed(db):
    printed = create_key("--org=a", "--site=b", "--user=ana@a.example", "--role=expert", "--group=RH")
    (key,) = printed.splitlines()
    stored = ApiKey.unscoped.get()
    assert status_with(key) == 200
    assert key not in str(vars(stored))
    assert (stored.membership.viewer().role, stored.membership.viewer().groups) == ("expert", ("rh",))


def test_create_key_refuses_a_bad_slug(db):
    with pytest.raises(CommandError, match="--org"):
        create_key("--org=a/b", "--site=b", "--user=ana", "--role=member")


def test_a_revoked_key_and_an_inactive_users_key_open_nothing(owner, teammate, expert):
    assert status_with(teammate.key) == status_with(expert.key) == 200
    revoke_key(owner.viewer, teammate.membership.keys.get())
    expert.user.is_active = False
    expert.user.save()
    assert status_with(teammate.key) == status_with(expert.key) == status_with("") == 401
    assert AuditEntry.objects.for_viewer(owner.viewer).first().action == "key_revoked"


def test_a_member_named_operator_is_not_made_the_superuser(db):
    member = ensure_user("operator")
    name, password = ensure_operator()
    assert password and name != member.username
    assert ensure_operator() == (name, None)
