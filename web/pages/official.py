"""Who verified an official answer, when, and on what, as pages/official.html shows it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _

from assistant.documents.visibility import shown_documents
from assistant.models import OfficialAnswer
from retrieval.models import Document
from tenancy.viewer import Viewer
from verification.models import Answer


@dataclass(frozen=True)
class Seal:
    verified_by: str
    verified_at: datetime
    sources: list[Document]


def seals_of(viewer: Viewer, answers: Iterable[Answer]) -> dict[UUID, Seal]:
    """Those of the answers that served an official one, as it stood then."""
    served = {answer.pk: answer.official for answer in answers if answer.official}
    ids = {pk for each in served.values() for pk in each["sources"]}
    readable = {str(each.pk): each for each in shown_documents(viewer, pk__in=ids)[:]}
    return {
        pk: Seal(
            each["verified_by"],
            datetime.fromisoformat(each["verified_at"]),
            [readable[source] for source in each["sources"] if source in readable],
        )
        for pk, each in served.items()
    }


def seal_of(viewer: Viewer, official: OfficialAnswer) -> Seal:
    name = official.verified_by.shown_name if official.verified_by else _("staff")
    sources = shown_documents(viewer, pk__in=official.sources.values("document"))
    return Seal(name, official.verified_at, sources[:])
