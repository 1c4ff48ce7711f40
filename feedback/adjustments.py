"""Settings that staff accepted from the dashboard."""

from django.db import transaction

from feedback.models import Adjustment
from tenancy.audit import audit
from tenancy.models import Site
from tenancy.viewer import Viewer
from verification.confidence.calibration import threshold_of


def adjusted(site_id: int, setting: Adjustment.Setting) -> float | None:
    return (
        Adjustment.objects.of_tenant(site_id).filter(setting=setting).values_list("value", flat=True).last()
    )


def threshold_in_force(site_id: int) -> float:
    """The stricter of the accepted one and the one that follows from the site's error rate."""
    return max(threshold_of(site_id), adjusted(site_id, Adjustment.Setting.THRESHOLD) or 0)


def in_force(viewer: Viewer) -> list[Adjustment]:
    accepted = Adjustment.objects.for_viewer(viewer).select_related("user")
    return list({each.setting: each for each in accepted}.values())


@transaction.atomic
def accept(actor: Viewer, setting: Adjustment.Setting, value: float) -> None:
    """Puts a value in force. Accepting the same one again does nothing, so that one undo takes it back."""
    Site.objects.select_for_update(no_key=True).get(pk=actor.site_id)
    if (before := adjusted(actor.site_id, setting)) != value:
        made = Adjustment.objects.create(
            site_id=actor.site_id, user_id=actor.user_id, setting=setting, value=value
        )
        audit(actor, "proposal_accepted", made, setting=setting, before=before, after=value)


@transaction.atomic
def undo(actor: Viewer, adjustment: Adjustment) -> None:
    audit(actor, "proposal_undone", adjustment, setting=adjustment.setting, value=adjustment.value)
    adjustment.delete()
