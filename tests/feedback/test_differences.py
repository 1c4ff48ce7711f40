"""Simulated ratings, whose traits go together as real ones do. With `-s` the tests print their rates."""

import os
from collections import Counter

import numpy as np
import pytest

from feedback.counts import LEVELS, Cell, Tally
from feedback.differences import Kind, can_tell, differences
from feedback.proposals import better_passages, better_threshold
from verification.confidence.formulas import Observation

RUNS = int(os.environ.get("SIMULATION_RUNS", 20))


def simulated(seed, size=2000, planted=None, drop=0.16):
    """Four in five are rated up, and `drop` fewer of the planted kind."""
    chance = np.random.default_rng(seed)
    state = chance.choice(["NORMAL", "CAUTION", "THROTTLED"], size, p=[0.6, 0.25, 0.15])
    throttled = state == "THROTTLED"
    fallback = ~throttled & (chance.random(size) < 0.15)
    confidence = chance.choice(LEVELS, size, p=[0.55, 0.3, 0.15])
    traits = {
        "cost_state": state,
        "fallback_used": fallback,
        "model": np.where(throttled | fallback, "small", chance.choice(["large", "medium"], size)),
        "provider": chance.choice(["north", "south"], size),
        "passages_used": np.where(throttled, 2, chance.integers(1, 5, size)),
        "confidence_level": confidence,
        "similarity_level": np.where(chance.random(size) < 0.5, confidence, chance.choice(LEVELS, size)),
        "status": chance.choice(["answered", "partial"], size, p=[0.85, 0.15]),
        "recent": chance.random(size) < 0.25,
    }
    up = chance.random(size) < 0.8 - (drop * (traits[planted.trait] == planted.value) if planted else 0)
    counted = Counter(
        zip(zip(*(each.tolist() for each in traits.values()), strict=True), up.tolist(), strict=True)
    )
    return [
        Cell(
            route="documents",
            reason="",
            tally=Tally(counted[values, True], counted[values, False]),
            **dict(zip(traits, values, strict=True)),
        )
        for values in {values for values, _ in counted}
    ]


@pytest.mark.slow
@pytest.mark.parametrize("size", [200, 2000])
def test_with_none_planted_none_is_reported(size):
    alarms = sum(bool(differences(simulated(seed, size))) for seed in range(RUNS))
    print(f"\n{size} ratings: a finding in {alarms} of {RUNS}")
    assert alarms <= 0.02 * RUNS


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", [Kind("model", "small"), Kind("passages_used", 4), Kind("provider", "south")]
)
def test_one_planted_difference_is_the_one_reported(kind):
    found = [[each.kind for each in differences(simulated(seed, planted=kind))] for seed in range(RUNS)]
    print(f"\n{kind}: alone in {found.count([kind])} of {RUNS}")
    assert found.count([kind]) >= 0.9 * RUNS


def test_a_stark_difference_among_few_ratings_is_too_few_to_tell():
    cells = simulated(0, size=40, planted=Kind("model", "small"), drop=0.8)
    assert not can_tell(cells) and differences(cells) == []


def test_fewer_passages_are_proposed_only_where_they_do_better():
    assert better_passages(simulated(0), current=4, most=4) is None
    assert better_passages(simulated(0, planted=Kind("passages_used", 4)), 4, 4).kind.value < 4
    assert better_passages(simulated(0, planted=Kind("model", "large"), drop=0.4), 4, 4) is None


def test_a_threshold_is_proposed_only_where_it_keeps_back_more_bad_than_good():
    def labels(score, right, wrong):
        return {Observation(score, True): right, Observation(score, False): wrong}

    good = labels(0.9, 190, 10)
    better = better_threshold(good | labels(0.42, 8, 52), current=0)
    assert (better.value, better.wrong, better.right) == (0.45, 52, 8)
    assert better_threshold(good | labels(0.42, 8, 52), current=0.45) is None
    assert better_threshold(good | labels(0.42, 27, 33), current=0) is None
    assert better_threshold(good | labels(0.42, 0, 12), current=0) is None
