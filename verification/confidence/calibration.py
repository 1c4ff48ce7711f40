"""Storing and applying an organization's bins and its sites' thresholds."""

from dataclasses import asdict

from django.db import transaction

from tenancy.audit import audit
from tenancy.models import Organization
from tenancy.viewer import Viewer
from verification.confidence import formulas
from verification.confidence.labels import observations
from verification.models import CalibrationBin, Threshold


def calibrated_confidence(organization_id: int, raw: float) -> float | None:
    """Returns the confidence for a raw score, or None while its bin has too few labels."""
    bins = CalibrationBin.objects.of_tenant(organization_id)
    lower = formulas.bin_of(raw) / formulas.BINS
    return bins.filter(lower=lower).values_list("confidence", flat=True).first()


def threshold_of(site_id: int) -> float:
    return Threshold.objects.of_tenant(site_id).values_list("value", flat=True).first() or 0


@transaction.atomic
def calibrate(organization_id: int) -> list[CalibrationBin]:
    """Fits the bins, and derives each site's threshold again, from the labels as they are now."""
    _lock(organization_id)
    labelled = observations(organization_id)
    candidates = formulas.cuts(labelled)
    for threshold in Threshold.unscoped.filter(site__organization=organization_id):
        _derive(threshold, candidates)
    CalibrationBin.objects.of_tenant(organization_id).delete()
    return CalibrationBin.objects.bulk_create(
        CalibrationBin(organization_id=organization_id, **asdict(each))
        for each in formulas.fit_bins(labelled)
    )


@transaction.atomic
def accept_error_rate(actor: Viewer, rate: float | None) -> None:
    """Sets the rate for the actor's site and calibrates. None takes the threshold away."""
    _lock(actor.organization_id)
    thresholds = Threshold.objects.for_viewer(actor)
    if rate is not None:
        threshold, _ = thresholds.update_or_create(
            site_id=actor.site_id, defaults={"accepted_error_rate": rate}
        )
        audit(actor, "error_rate_accepted", threshold, rate=rate)
    elif former := thresholds.first():
        audit(actor, "error_rate_cleared", former)
        former.delete()
    calibrate(actor.organization_id)


def _lock(organization_id: int) -> None:
    Organization.objects.select_for_update(no_key=True).get(pk=organization_id)


def _derive(threshold: Threshold, candidates: list[formulas.Cut]) -> None:
    """Saves the lowest threshold that meets the accepted rate. If none does, the old value stays."""
    rate, before = threshold.accepted_error_rate, threshold.value
    if cut := formulas.choose_threshold(candidates, rate):
        threshold.state = Threshold.State.MET
        threshold.value, threshold.labels, threshold.errors = cut.threshold, cut.labels, cut.errors
    else:
        too_few = max(each.labels for each in candidates) < formulas.labels_needed(rate)
        threshold.state = Threshold.State.TOO_FEW_LABELS if too_few else Threshold.State.UNMET
        threshold.labels = threshold.errors = 0
    threshold.save()
    if threshold.value != before:
        audit(threshold.site.operator(), "threshold_moved", threshold, before=before, after=threshold.value)
