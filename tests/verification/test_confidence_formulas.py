import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from verification.confidence.formulas import (
    Observation,
    choose_threshold,
    cuts,
    error_bound,
    fit_bins,
    labels_needed,
)


def labelled(score, right, wrong=0, floor=0):
    return [Observation(score, index < right, floor) for index in range(right + wrong)]


def test_bins_are_observed_shares_pooled_where_they_fall():
    bins = fit_bins(labelled(0.1, 9) + labelled(0.5, 8, 2) + labelled(0.6, 12, 18) + labelled(1.0, 10))
    assert [each.confidence for each in bins] == [None, None, pytest.approx(0.5), pytest.approx(0.5), 1.0]
    assert {each.confidence for each in fit_bins(labelled(0.9, 29))} == {None}


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.integers(0, 30)), max_size=8))
def test_calibration_never_falls_and_invents_no_counts(groups):
    observations = [each for group in groups for each in labelled(*group)]
    bins = fit_bins(observations)
    fitted = [each for each in bins if each.confidence is not None]
    assert sum(each.labels for each in bins) == len(observations)
    assert [each.confidence for each in fitted] == sorted(each.confidence for each in fitted)
    assert sum(each.confidence * each.labels for each in fitted) == pytest.approx(
        sum(b.correct for b in fitted)
    )


@given(st.integers(0, 200), st.integers(1, 2000))
def test_the_bound_is_the_exact_binomial_one(errors, right):
    assert binom.cdf(errors, errors + right, error_bound(errors, errors + right)) == pytest.approx(0.01)


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.2])
def test_the_labels_said_to_be_needed_are_just_enough(rate):
    assert choose_threshold(cuts(labelled(0.7, labels_needed(rate))), rate) is not None
    assert choose_threshold(cuts(labelled(0.7, labels_needed(rate) - 1)), rate) is None


def test_labels_gathered_under_a_threshold_cannot_vouch_for_what_it_declined():
    before = labelled(0.5, 25, 25) + labelled(0.9, 100)
    since = labelled(0.9, 2000, floor=0.51)
    assert choose_threshold(cuts(before + since), 0.05).threshold == 0.51


# The chance that an answer is wrong, by its score. Scores are uniform.
WORLDS = {
    "falling": lambda score: 0.4 * (1 - score) ** 2,
    "step": lambda score: np.where(score < 0.6, 0.3, 0.01),
    "flat, just over": lambda score: np.full_like(score, 0.052),
    "worst at the top": lambda score: np.where(score > 0.9, 0.35, 0.02),
}


@pytest.mark.slow
@pytest.mark.parametrize("world", WORLDS)
def test_the_bound_holds_on_simulated_labels(world):
    """Run with -s for the figures in docs/measurements.md."""
    wrong, random, rate, runs = WORLDS[world], np.random.default_rng(7), 0.05, 500

    def breaks(cut):
        return cut is not None and wrong(np.linspace(cut.threshold, 1, 2001)).mean() > rate

    found, broken, naive_broken = [], 0, 0
    for _ in range(runs):
        scores = random.random(1000)
        right = random.random(1000) >= wrong(scores)
        candidates = cuts(list(map(Observation, scores.tolist(), right.tolist())))
        if chosen := choose_threshold(candidates, rate):
            found.append(1 - chosen.threshold)
        broken += breaks(chosen)
        naive_broken += breaks(next((c for c in candidates if c.labels and c.error_rate <= rate), None))
    answered = np.mean(found) if found else 0
    print(f"\n{world}: found {len(found)}, answers {answered:.2f}, broken {broken}, naive {naive_broken}")
    assert broken / runs <= 0.05 < naive_broken / runs
    if world in ("falling", "step"):
        assert len(found) / runs > 0.8
