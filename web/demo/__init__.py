"""Cambucá Cafés, an invented coffee roaster, for a first look at the product."""

from datetime import timedelta
from importlib.resources import files

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from assistant.ingest import submit
from retrieval.documents import Declared
from retrieval.models import Document
from tenancy.accounts import ensure_site, ensure_user, grant_role
from tenancy.models import Group, Membership, Organization, Site
from tenancy.viewer import Role
from web.demo.catalogue import DOCUMENTS, QUESTIONS, Question

_ORGANIZATION, _SITE = "demo", "main"


@transaction.atomic
def load_demo(operator_username: str) -> Site:
    """Adds what is missing of the demo site. The operator is left out of the restricted document's group."""
    site, user = ensure_site(_ORGANIZATION, _SITE), ensure_user(operator_username)
    Organization.objects.filter(slug=_ORGANIZATION, name=_ORGANIZATION).update(name="Cambucá Cafés")
    membership = Membership.objects.of_tenant(site.pk).filter(user=user).first()
    viewer = (membership or grant_role(site.operator(), user, Role.ADMIN)).viewer()
    present = set(Document.objects.of_tenant(site.pk).values_list("external_id", flat=True))
    for sample in DOCUMENTS:
        if sample.file in present:
            continue
        for name in sample.groups:
            Group.objects.of_tenant(site.pk).get_or_create(site=site, name=name)
        declared = Declared(
            external_id=sample.file,
            title=sample.title,
            source_type=sample.source_type,
            channel=sample.channel,
            author=sample.author,
            published_at=timezone.now() - timedelta(days=sample.age_days),
            topic=sample.topic,
            groups=list(sample.groups),
        )
        content = (files(__name__) / "documents" / sample.file).read_bytes()
        submit(viewer, ContentFile(content, name=sample.file), declared)
    return site


def suggested_questions(site: Site) -> tuple[Question, ...]:
    return QUESTIONS if (site.organization.slug, site.slug) == (_ORGANIZATION, _SITE) else ()
