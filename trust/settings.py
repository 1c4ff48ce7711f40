"""An organization's weights and tables. A change leaves its sites' rescoring pending."""

from collections.abc import Mapping
from functools import partial

from django.db import transaction
from django.utils import timezone

from tenancy.audit import audit
from tenancy.models import Organization, Site
from tenancy.viewer import Viewer
from trust.calibration.curves import curve_through, fit_bins, propose_weights, raw_scores
from trust.calibration.verdicts import verdicts_of
from trust.models import Rescoring, TrustCalibration, TrustSettings
from trust.policy import Policy
from trust.tasks import finish_site_rescoring


@transaction.atomic
def save_settings(actor: Viewer, tables: Mapping[str, Mapping[str, float]], open_corrections: bool) -> None:
    """Saves the settings. `tables` are fields of `Policy`; one that is left out returns to its default."""
    settings = _locked_settings(actor.organization_id)
    before, after = Policy(**settings.tables), Policy(**tables)  # type: ignore[arg-type]
    settings.tables, settings.open_corrections = tables, open_corrections
    settings.save()
    audit(actor, "trust_settings_changed", settings, tables=tables, open_corrections=open_corrections)
    if after.weights != before.weights:
        _fit(settings)  # the curve maps raw scores, which depend on the weights
    if after != before:
        request_rescoring(actor.organization_id, "settings_changed")


@transaction.atomic
def calibrate_trust(organization_id: int) -> TrustCalibration:
    settings = _locked_settings(organization_id)
    before = settings.curve
    calibration = _fit(settings)
    if settings.curve != before:
        request_rescoring(organization_id, "calibrated")
    return calibration


@transaction.atomic
def answer_proposal(actor: Viewer, fitted_at: str, accept: bool) -> bool:
    """Accepts or declines the weights proposed at `fitted_at`. Returns False if they no longer stand."""
    settings = _locked_settings(actor.organization_id)
    calibration = TrustCalibration.objects.for_viewer(actor).first()
    if not (calibration and calibration.proposal and calibration.fitted_at.isoformat() == fitted_at):
        return False
    audit(actor, "weights_accepted" if accept else "weights_declined", calibration, **calibration.proposal)
    if accept:
        tables = settings.tables | {"weights": calibration.proposal["weights"]}
        save_settings(actor, tables, settings.open_corrections)
    TrustCalibration.objects.for_viewer(actor).update(proposal=None)
    return True


def request_rescoring(organization_id: int, reason: str) -> None:
    """Queues a rescoring of each site, restarting any under way. Call it in the change's transaction."""
    for site_id in Site.objects.filter(organization=organization_id).values_list("pk", flat=True):
        Rescoring.objects.of_tenant(site_id).update_or_create(
            site_id=site_id, defaults={"reason": reason, "done_to": 0, "queued_at": timezone.now()}
        )
        transaction.on_commit(partial(finish_site_rescoring.delay, site_id), robust=True)


def _locked_settings(organization_id: int) -> TrustSettings:
    Organization.objects.select_for_update(no_key=True).get(pk=organization_id)
    return TrustSettings.objects.of_tenant(organization_id).get_or_create(organization_id=organization_id)[0]


def _fit(settings: TrustSettings) -> TrustCalibration:
    verdicts, weights = verdicts_of(settings.organization_id), Policy(**settings.tables).weights
    bins = fit_bins(raw_scores(verdicts, weights), [verdict.validated for verdict in verdicts])
    proposal = propose_weights(verdicts, weights)
    settings.curve = [list(point) for point in curve_through(bins)]
    settings.save()
    return TrustCalibration.objects.of_tenant(settings.organization_id).update_or_create(
        organization_id=settings.organization_id,
        defaults={"bins": [vars(each) for each in bins], "proposal": proposal and vars(proposal)},
    )[0]
