"""Two organizations, their people, and short ways to add documents and call the API as one of them."""

from functools import cached_property

import pytest
from django.test import Client
from rest_framework.test import APIClient

from assistant.documents.versions import process
from assistant.ingest import submit, text_upload
from retrieval.documents import Declared
from tenancy.accounts import ensure_site, ensure_user, grant_role
from tenancy.keys import issue_key


class Person:
    def __init__(self, site, name, role, groups=()):
        self.site, self.user = site, ensure_user(name)
        self.membership = grant_role(site.operator(), self.user, role, groups)
        self.viewer = self.membership.viewer()

    @cached_property
    def key(self):
        return issue_key(self.site.operator(), self.membership)

    @cached_property
    def api(self):
        return APIClient(HTTP_AUTHORIZATION=f"Bearer {self.key}")

    @cached_property
    def browser(self):
        client = Client()
        client.force_login(self.user)
        return client

    def post(self, route, **body):
        return self.api.post(f"/api/v1/{route}", body, format="json")

    def get(self, route, **query):
        return self.api.get(f"/api/v1/{route}", query)

    def ask(self, question, **options):
        response = self.post("ask", question=question, **options)
        assert response.status_code == 200, response.content
        return response.json()

    def search(self, query, **options):
        response = self.post("search", query=query, **options)
        assert response.status_code == 200, response.content
        return response.json()

    def add(self, content, **declared):
        """Ingests text, or a Django file, to the end."""
        upload = text_upload(content) if isinstance(content, str) else content
        document = submit(self.viewer, upload, Declared(**declared), queue=False)
        run_pending(document)
        return document


def run_pending(document):
    for revision in document.revisions.order_by("pk"):
        process(revision.pk)
    document.refresh_from_db()


@pytest.fixture
def site(db):
    return ensure_site("ipe", "matriz")


@pytest.fixture
def owner(site):
    """An admin, in the group `board`."""
    return Person(site, "owner", "admin", ["board"])


@pytest.fixture
def reviewer(site):
    return Person(site, "reviewer", "reviewer")


@pytest.fixture
def expert(site):
    return Person(site, "expert", "expert")


@pytest.fixture
def teammate(site):
    """A member, in no group."""
    return Person(site, "teammate", "member")


@pytest.fixture
def neighbour(site):
    """The admin of another site of the same organization."""
    return Person(ensure_site("ipe", "filial"), "neighbour", "admin", ["board"])


@pytest.fixture
def outsider(db):
    """The admin of another organization."""
    return Person(ensure_site("other", "matriz"), "outsider", "admin", ["board"])
