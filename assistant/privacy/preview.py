"""What an erasure would do, and to whom."""

from django.db.models import CASCADE
from django.utils.translation import gettext as _

from assistant.privacy.erasure import refuse_own_account, uploads_to_delete
from assistant.privacy.subject import Subject
from defense.policy import rules_for
from retrieval.models import Document
from trust.models import Correction

_NAMED = 20


def preview(subject: Subject, uploads: str) -> list[str]:
    """Describes in lines what an erasure would do. Raises ValidationError for the actor's own account."""
    refuse_own_account(subject)
    user, going = subject.user, uploads_to_delete(subject, uploads)
    lines = (
        [_("Account: %s") % " · ".join(filter(None, [user.username, user.get_full_name(), user.email]))]
        if user
        else []
    )
    lines += [_("Directory entry to delete: %s") % each for each in subject.directory_entries()]
    own = {
        field.model: rows.count()
        for field, rows in subject.own_rows()
        if field.remote_field.on_delete is CASCADE
    }
    lines += [
        _("To delete: %(count)d × %(kind)s") % {"count": count, "kind": model._meta.verbose_name}
        for model, count in own.items()
        if count
    ]
    waiting = subject.of_tenant(Correction).filter(
        user=user, status=Correction.Status.PENDING, decided_at=None
    )
    if user:
        lines.append(_("Waiting corrections to delete: %d") % waiting.count())
        counts = {"deleted": going.count(), "kept": subject.uploads().count() - going.count()}
        lines.append(_("Uploads to delete: %(deleted)d; to keep: %(kept)d") % counts)
    readable = Document.objects.for_viewer(subject.actor).filter(pk__in=going)[:_NAMED]
    lines += [_("Upload to delete: %s") % rules_for(subject.actor).mask(str(each)) for each in readable]
    if subject.identifiers:
        lines.append(_("To mask wherever people wrote it: %s") % "; ".join(subject.identifiers))
    return lines
