"""Storing findings, and remembering those that staff released as false alarms."""

from collections.abc import Iterable, Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from defense.adversarial.kinds import Kind
from defense.findings import GUARD_FAILURE, Finding
from defense.models import StoredFinding
from defense.policy import policy_of
from defense.screen import Screening, screen
from tenancy.audit import audit
from tenancy.viewer import Viewer
from verification.models import Answer

# These do not depend on the text alone, so a release says nothing of the next time that it is seen.
_NEVER_EXCUSED = (Kind.CONTEXT_PRESERVATION.value, GUARD_FAILURE)


def screen_for(viewer: Viewer, text: str, direction: str, earlier: Sequence[str] = ()) -> Screening:
    """Screens a text under the organization's regulations, without the false alarms that staff released."""
    screening = screen(text, direction, earlier, policy_of(viewer.organization_id).regulations)
    return screening.without(excused_kinds(viewer.site_id, direction, text) if screening.findings else ())


def record_findings(
    site_id: int, direction: str, text: str, findings: Iterable[Finding], answer: Answer | None = None
) -> list[StoredFinding]:
    """Stores findings without the text or their `correction`, which may quote a source."""
    digest = _digest(direction, text)
    return StoredFinding.objects.bulk_create(
        StoredFinding(
            site_id=site_id,
            direction=direction,
            kind=finding.kind,
            start=finding.start,
            end=finding.end,
            confidence=finding.confidence,
            severity=finding.severity,
            reason=finding.reason,
            articles=list(finding.articles),
            digest=digest,
            answer=answer,
        )
        for finding in findings
    )


def excused_kinds(site_id: int, direction: str, text: str) -> set[str]:
    same = StoredFinding.objects.of_tenant(site_id).filter(digest=_digest(direction, text))
    return set(same.exclude(released_at=None).exclude(kind__in=_NEVER_EXCUSED).values_list("kind", flat=True))


@transaction.atomic
def mark_released(actor: Viewer, finding: StoredFinding) -> list[int]:
    """Releases what was found in the same text anywhere at the site. Returns the findings that changed."""
    if not actor.is_staff:
        raise PermissionDenied
    standing = StoredFinding.objects.for_viewer(actor).filter(digest=finding.digest, released_at=None)
    if finding.kind in _NEVER_EXCUSED:
        standing = standing.filter(pk=finding.pk)
    else:
        standing = standing.exclude(kind__in=_NEVER_EXCUSED)
    changed = list(standing.select_for_update().values_list("pk", flat=True))
    if standing.filter(pk__in=changed).update(released_at=timezone.now(), released_by=actor.user_id):
        audit(actor, "finding_released", finding, kind=finding.kind)
    return changed


def _digest(direction: str, text: str) -> str:
    """Returns a keyed hash, since a plain hash of a short text gives away the number in it."""
    wording = " ".join(text.casefold().split()).encode(errors="replace")
    return salted_hmac(f"finding {direction}", wording, algorithm="sha256").hexdigest()
