import numpy as np
import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from retrieval.models import Chunk
from trust.calibration.curves import Verdict, curve_through, fit_bins, propose_weights, standing
from trust.calibration.simulation import recovery, simulated_verdicts
from trust.calibration.verdicts import verdicts_of
from trust.corrections import correct
from trust.feedback import give_signal
from trust.models import Signal, TrustCalibration
from trust.policy import WEIGHTS
from trust.scores import policy_for

pytestmark = pytest.mark.any_model

BY_FRESHNESS = WEIGHTS | {"temporal_relevance": 0.5, "semantic_consistency": 0}


def add_verdicts(person, verdicts):
    """Gives a real chunk, beside hidden ones that carry simulated verdicts."""
    real = person.add("The gate opens at six.").chunks.get()
    alike = {name: getattr(real, name) for name in ("site", "document", "start", "end", "extraction")}
    chunks = Chunk.objects.bulk_create(Chunk(position=1, language="en", **alike) for _ in verdicts)
    Signal.objects.bulk_create(
        Signal(
            site=person.site,
            chunk=chunk,
            kind="validation" if verdict.validated else "correction",
            score_before=verdict.score,
            breakdown_before=verdict.breakdown,
        )
        for chunk, verdict in zip(chunks, verdicts, strict=True)
    )
    return real


def test_the_fit_recovers_a_known_curve_from_simulated_verdicts():
    found = recovery(500)
    assert found.fitted < 0.06 and found.default > 0.12


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=50, max_size=120))
def test_a_fitted_curve_always_rises_from_zero_to_one(labelled):
    bins = fit_bins(*zip(*labelled, strict=True))
    assert sum(each.chunks for each in bins) == len(labelled)
    if curve := curve_through(bins):
        assert (curve[0], curve[-1]) == ((0, 0), (1, 1)) and (np.diff(curve, axis=0) > 0).all()


def test_few_verdicts_or_praise_alone_fit_nothing():
    assert not curve_through(fit_bins([0.5, 0.7] * 20, [False, True] * 20))
    assert not curve_through(fit_bins([0.5, 0.7] * 100, [True] * 200))


def test_the_reports_figures():
    found = standing([Verdict(0.9, {}, True), Verdict(0.9, {}, False), Verdict(0.1, {}, False)])
    assert (found.brier, found.correlation, found.high_error_rate) == pytest.approx((0.83 / 3, 0.5, 0.5))
    assert standing([Verdict(0.5, {}, True)]).correlation is None


def test_weights_are_proposed_only_if_they_do_better_on_held_out_verdicts():
    assert propose_weights(simulated_verdicts(500, 1), WEIGHTS) is None
    learned = propose_weights(simulated_verdicts(500, 1, BY_FRESHNESS), WEIGHTS).weights
    assert max(learned, key=learned.get) == "temporal_relevance" and learned["semantic_consistency"] < 0.05
    assert learned["human_feedback"] == WEIGHTS["human_feedback"]


def test_a_verdict_has_the_score_from_before_anyone_spoke(owner, teammate):
    chunk = owner.add("The gate opens at 6:00.").chunks.get()
    for person in (teammate, owner, teammate):
        give_signal(person.viewer, chunk, "validation")
    organization = owner.viewer.organization_id
    assert verdicts_of(organization) == [Verdict(chunk.trust_score, chunk.trust_breakdown, True)]

    give_signal(teammate.viewer, correct(owner.viewer, chunk, "It opens at 7:00.").corrected, "validation")
    assert verdicts_of(organization) == [Verdict(chunk.trust_score, chunk.trust_breakdown, False)]


@pytest.mark.slow
def test_calibrating_rescores_and_staff_accept_the_weights(owner, reviewer, outsider, capsys):
    chunk = add_verdicts(owner, simulated_verdicts(200, 1, BY_FRESHNESS))
    call_command("calibrate")
    assert "Chunks with a verdict: 200" in capsys.readouterr().out
    shown = owner.get(f"chunks/{chunk.pk}").json()
    assert shown["calibrated"] and shown["trust_score"] != chunk.trust_score
    assert not policy_for(outsider.site.pk).calibrated and policy_for(owner.site.pk).weights == WEIGHTS

    page = "/admin/trust/trustcalibration/"
    assert "Use these weights" in reviewer.browser.get(page).text
    fitted = TrustCalibration.objects.for_viewer(owner.viewer).get()
    assert (
        "no longer stands" in reviewer.browser.post(page, {"accept": "", "fitted_at": "x"}, follow=True).text
    )
    reviewer.browser.post(page, {"accept": "", "fitted_at": fitted.fitted_at.isoformat()})
    assert policy_for(owner.site.pk).weights == fitted.proposal["weights"]
