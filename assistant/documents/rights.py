"""Who may change a document, and who may declare where it came from."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.utils.translation import gettext as _

from retrieval.documents import may_change
from retrieval.models import Document
from tenancy.viewer import Viewer
from trust.scores import needs_vouching


def require_right_to_change(viewer: Viewer, document: Document) -> None:
    if document.is_official_answer:
        raise PermissionDenied(_("This is an official answer. Change it under Official answers."))
    if not may_change(viewer, document):
        raise PermissionDenied(_("Only staff, or the person who uploaded it, may change a document."))


def require_right_to_declare(viewer: Viewer, source_type: str, channel: str, author: str) -> None:
    if not viewer.can_vouch and needs_vouching(viewer.site_id, source_type, channel):
        field = "source_type" if source_type else "channel"
        raise ValidationError(
            {field: _("Only experts and staff may declare an origin with this much authority.")}
        )
    if not viewer.can_vouch and needs_vouching(viewer.site_id, source_type, channel, author):
        raise ValidationError(
            {"author": _("Only experts and staff may declare an author with this authority.")}
        )
