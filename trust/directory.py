"""The directory of people: who wrote a document, and what an expert knows."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from retrieval.models import Chunk, Document
from retrieval.text.words import words
from tenancy.models import Site
from trust.models import MailDomain, Person

# In `Name <address>` the sender chooses the name freely, even one that looks like an address.
_ADDRESS = re.compile(r"<([^<>\s@]+@[^<>\s@]+)>\s*$|^\s*([^<>\s@]+@[^<>\s@]+)\s*(?:\(.*\))?\s*$")
_JOB_TITLE = re.compile(r"[,(<]| [-–—] ")


def organization_of(site_id: int) -> int:
    return Site.objects.values_list("organization_id", flat=True).get(pk=site_id)


def people_of(site_id: int) -> QuerySet[Person]:
    return Person.objects.of_tenant(organization_of(site_id))


def expert_topics(site_id: int, user_ids: Iterable[int]) -> dict[int, set[str]]:
    """The topics that each of these users is listed for. An empty set stands for all topics."""
    topics: dict[int, set[str]] = {user_id: set() for user_id in user_ids}
    if topics:
        for user_id, listed in people_of(site_id).filter(user__in=topics).values_list("user", "topics"):
            topics[user_id].update(listed)
    return topics


def author_roles(site_id: int, authors: Collection[str]) -> dict[str, str]:
    """Each author's role, or "" where nothing tells."""
    if not any(authors):
        return dict.fromkeys(authors, "")
    organization_id = organization_of(site_id)
    domains = set(MailDomain.objects.of_tenant(organization_id).values_list("domain", flat=True))
    by_address: dict[str, str] = {}
    by_name: dict[frozenset[str], list[tuple[str, str]]] = defaultdict(list)
    for name, address, role in Person.objects.of_tenant(organization_id).values_list("name", "email", "role"):
        by_address[address] = role
        if words(name):
            by_name[frozenset(words(name))].append((address, role))

    def role_of(author: str) -> str:
        plain = _JOB_TITLE.split(author)[0]
        namesakes = by_name.get(frozenset(words(author))) or by_name.get(frozenset(words(plain)), [])
        if not (found := _ADDRESS.search(author)):
            return _agreed(role for _, role in namesakes)
        address = (found[1] or found[2]).lower()
        if address in by_address:
            return by_address[address]
        if not any(f".{address.partition('@')[2]}".endswith(f".{domain}") for domain in domains):
            return Person.Role.OUTSIDER.value
        return _agreed(role for known, role in namesakes if not known) or Person.Role.COLLEAGUE.value

    return {author: role_of(author) for author in authors}


def author_facts(chunks: Sequence[Chunk]) -> dict[int, dict[str, Any]]:
    roles = author_roles(chunks[0].site_id, {chunk.document.author for chunk in chunks})
    return {
        chunk.pk: {"author_role": _granted(roles[chunk.document.author], chunk.document)} for chunk in chunks
    }


def _granted(role: str, document: Document) -> str:
    """Returns the role only if the document is vouched for and its sender verified: names can be forged."""
    return role if document.vouched and document.sender_verified else ""


def _agreed(roles: Iterable[str]) -> str:
    """Returns the one role that all the namesakes have, or "" if they differ."""
    distinct = set(roles)
    return distinct.pop() if len(distinct) == 1 else ""
