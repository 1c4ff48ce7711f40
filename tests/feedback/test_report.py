import random
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from rest_framework.test import APIClient

from tests.support.ratings import add_ratings

pytestmark = pytest.mark.any_model

REPORT = "/api/admin/ai/feedback"
TICK = timedelta(microseconds=1)
NOTHING = {"total": 0, "positive": 0, "negative": 0}
LEVEL_OF = {0.1: "low", 0.4999: "low", 0.5: "medium", 0.7999: "medium", 0.8: "high", 1.0: "high"}


def with_secret(secret, **query):
    return APIClient(HTTP_AUTHORIZATION=f"Bearer {secret}").get(REPORT, query)


def buckets(rows, key):
    signs = Counter((key(row), row["value"]) for row in rows)
    return {
        name: {
            "total": signs[name, 1] + signs[name, -1],
            "positive": signs[name, 1],
            "negative": signs[name, -1],
        }
        for name, _ in signs
    }


def rated(tallies):
    return {name: tally for name, tally in tallies.items() if tally not in (0, NOTHING)}


def test_the_figures_match_a_count_made_here_at_the_edges_too(owner, outsider, site, monkeypatch):
    now, chance, rows = timezone.now(), random.Random(1), []
    monkeypatch.setattr(timezone, "now", lambda: now)
    ages = [timedelta(days) + nudge for days in (1, 7, 30) for nudge in (-TICK, timedelta(0), TICK)]
    for age in [timedelta(0), *ages] * 4:
        value, reason = chance.choice([1, -1]), chance.choice(["", "CLEAR", "INCORRECT", "OTHER"])
        traits = {
            "confidence": chance.choice(list(LEVEL_OF)),
            "similarity": chance.choice(list(LEVEL_OF)),
            "model": chance.choice(["large", "small", "quoted"]),
            "provider": chance.choice(["cloud", "lastro"]),
            "cost_state": chance.choice(["NORMAL", "CAUTION", "BLOCKED"]),
            "fallback_used": chance.random() < 0.3,
            "passages_used": chance.randint(0, 4),
        }
        add_ratings(site, value == 1, value == -1, reason, now - age, **traits)
        rows.append(traits | {"value": value, "reason": reason, "age": age})
    add_ratings(outsider.site, up=3)
    add_ratings(site, down=3, sample=True)
    last_day = [row["value"] for row in rows if row["age"] <= timedelta(1)]
    keys = {
        "Confidence": lambda row: LEVEL_OF[row["confidence"]],
        "Similarity": lambda row: LEVEL_OF[row["similarity"]],
        "Model": lambda row: row["model"],
        "Provider": lambda row: row["provider"],
        "TenantState": lambda row: row["cost_state"],
        "Fallback": lambda row: "used" if row["fallback_used"] else "notUsed",
        "ChunksUsed": lambda row: str(row["passages_used"]),
    }

    for window, days, total in [("day", 1, 12), ("week", 7, 24), ("month", 30, 36)]:
        got = owner.api.get(REPORT, {"window": window}).json()
        inside = [row for row in rows if row["age"] <= timedelta(days)]
        down = [row for row in inside if row["value"] == -1]
        reasons = Counter(row["reason"] for row in inside if row["reason"])
        assert got["summary"] == {
            "total": total,
            "positive": total - len(down),
            "negative": len(down),
            "positiveRate": (total - len(down)) / total,
            "negativeRate": len(down) / total,
            "byReason": reasons,
        }
        correlation, metrics = got["correlation"], got["metrics"]
        assert (correlation["feedbackCount"], correlation["negativeCount"]) == (total, len(down))
        assert correlation["byReason"] == reasons and len(got["feedbacks"]) == total
        for name, key in keys.items():
            assert rated(correlation[f"by{name}"]) == buckets(inside, key)
        for name in ("Confidence", "Model", "TenantState"):
            assert rated(metrics[f"negativeFeedbackBy{name}"]) == Counter(map(keys[name], down))
        assert metrics["negativeFeedbackByReason"] == Counter(r["reason"] for r in down if r["reason"])
        assert metrics["feedbackPositiveRate24h"] == last_day.count(1) / 12
        assert metrics["feedbackNegativeRate24h"] == last_day.count(-1) / 12


def test_no_ratings_gives_zeros(owner):
    got = owner.api.get(REPORT).json()
    assert got["window"] == "day" and got["feedbacks"] == []
    assert got["summary"] == NOTHING | {"positiveRate": 0, "negativeRate": 0, "byReason": {}}
    assert got["correlation"]["byConfidence"] == dict.fromkeys(["high", "medium", "low"], NOTHING)
    assert got["metrics"]["feedbackPositiveRate24h"] == 0


def test_rating_and_limit_narrow_the_list_alone(owner, site):
    add_ratings(site, up=2, down=2, at=timezone.now() - timedelta(hours=1))
    (newest,) = add_ratings(site, down=1, reason="OTHER", model="small", confidence=0.6, passages_used=2)
    got = owner.api.get(REPORT, {"rating": -1, "limit": 2}).json()

    assert got["summary"]["total"] == 5 and [each["rating"] for each in got["feedbacks"]] == [-1, -1]
    entry = got["feedbacks"][0]
    assert entry.pop("createdAt") and entry == {
        "id": str(newest.pk),
        "rating": -1,
        "reason": "OTHER",
        "interaction": {
            "type": "rag_query",
            "provider": "lastro",
            "model": "small",
            "confidence": 0.6,
            "avgSimilarity": 0,
            "chunksUsed": 2,
            "tenantState": "NORMAL",
            "fallbackUsed": False,
        },
    }
    for field, value in [
        ("window", "year"),
        ("limit", -1),
        ("limit", "all"),
        ("rating", 0),
        ("siteId", "\0"),
    ]:
        response = owner.api.get(REPORT, {field: value})
        assert (response.status_code, list(response.json())) == (400, [field])


def test_a_key_sees_its_tenant_and_the_secret_every_one(owner, teammate, neighbour, outsider, settings):
    for number, person in enumerate([owner, neighbour, outsider]):
        add_ratings(person.site, up=2**number)
    settings.ADMIN_SECRET = "a long secret"

    def total(secret, **query):
        return with_secret(secret, **query).json()["summary"]["total"]

    assert total(owner.key) == total(owner.key, organizationId="ipe") == 1
    assert total(owner.key, organizationId="other", siteId="matriz") == total(owner.key, siteId="filial") == 0
    assert total("a long secret") == 7 and total("a long secret", organizationId="ipe") == 3
    assert total("a long secret", organizationId="other", siteId="matriz") == 4
    assert with_secret(teammate.key).status_code == 403
    assert with_secret("a long").status_code == with_secret("é").status_code == 401


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer ", "Bearer  ", "Bearer None", "Bearer undefined"])
def test_an_empty_secret_opens_nothing(db, settings, header):
    settings.ADMIN_SECRET = ""
    assert APIClient(HTTP_AUTHORIZATION=header).get(REPORT).status_code == 401


def test_the_number_of_queries_does_not_grow(owner, site, django_assert_num_queries):
    api = owner.api
    add_ratings(site, up=1)
    api.get(REPORT)  # a key's first use in a minute is recorded
    with CaptureQueriesContext(connection) as few:
        api.get(REPORT)
    expected = len(few)
    for number in range(10):
        add_ratings(site, up=5, down=5, model=f"model-{number}")
    with django_assert_num_queries(expected):
        assert api.get(REPORT).json()["summary"]["total"] == 101
