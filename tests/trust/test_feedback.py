from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from threading import Barrier
from unittest.mock import patch

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import IntegrityError, connection
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from assistant.tasks import sweep
from config.celery import app
from tests.support.fixtures import Person
from tests.trust.test_formulas import facts
from trust import models
from trust.corrections import correct
from trust.feedback import give_signal
from trust.formulas import Facts, Voice, score, tally
from trust.models import Rescoring, Signal, Usage
from trust.policy import FEEDBACK_WEIGHTS, WEIGHTS, Policy
from trust.settings import save_settings
from trust.upkeep import rescore_daily
from trust.usage import record_retrievals

pytestmark = pytest.mark.any_model

voices = st.lists(st.builds(Voice, st.sampled_from(list(FEEDBACK_WEIGHTS)), st.booleans(), st.booleans()))


def minutes(person, days=30, **declared):
    dated = timezone.now() - timedelta(days)
    described = {
        "source_type": "official",
        "channel": "intranet",
        "topic": "financial",
        "published_at": dated,
    }
    return person.add("The budget for the orchard is 40 thousand euros.", **described | declared).chunks.get()


def breakdown(person, chunk, kind):
    return person.post(f"chunks/{chunk.pk}/feedback", kind=kind).json()["trust_breakdown"]


def days_later(days):
    return patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(days))


def test_one_member_validating_three_times_counts_once(owner, teammate):
    chunk = minutes(owner)
    unrated = [chunk.trust_breakdown[name] for name in WEIGHTS]
    assert unrated == pytest.approx([0.95, 0.95, 0.5, 0.33, 0.37, 1, 0.5, 0.5], abs=0.005)

    *_, last = (breakdown(teammate, chunk, "validation") for _ in range(3))
    assert (round(last["human_feedback"], 2), last["temporal_relevance"]) == (0.67, 1)
    first, second = teammate.get(f"chunks/{chunk.pk}/history").json()["results"]
    assert (second["reason"], second["old_score"]) == ("validation", first["new_score"])

    again = Signal.unscoped.get()
    again.pk = None
    with pytest.raises(IntegrityError, match="one_standing_signal"):
        again.save()


def test_each_kind_has_its_weight_and_an_expert_counts_double_on_their_topics(owner, expert):
    chunk, elsewhere = minutes(owner), minutes(owner, topic="product")
    assert breakdown(expert, elsewhere, "validation")["human_feedback"] == 3 / 4
    models.Person.objects.create(
        organization=owner.site.organization, name="Expert", user=expert.user, topics=["financial"]
    )
    assert breakdown(expert, chunk, "used_in_decision")["human_feedback"] == pytest.approx(2 / 3, abs=1e-4)
    assert breakdown(expert, elsewhere, "ignored")["human_feedback"] == 2 / 3.2
    assert "kind" in expert.post(f"chunks/{chunk.pk}/feedback", kind="like").json()


@given(facts(), voices, st.booleans(), st.booleans(), st.none() | st.floats(-1, 1))
def test_a_validation_never_lowers_a_score_which_stays_in_range(facts, heard, expert, corrected, offset):
    def after(heard):
        changed = replace(facts, **tally(heard, Policy()), corrected=corrected, offset=offset)
        return score(changed, Policy()).value

    assert (
        0 <= after(heard) <= after([*heard, Voice("validation", expert, True)]) <= (0.3 if corrected else 1)
    )


def test_the_offset_applies_after_the_curve_and_only_an_expert_freshens_a_conflict():
    assert score(Facts(offset=0.1), Policy()).value == pytest.approx(score(Facts(), Policy()).value + 0.1)
    disputed = Facts(age_days=900, in_conflict=True, recently_validated=True)
    assert score(disputed, Policy()).breakdown["temporal_relevance"] < 0.01
    assert score(replace(disputed, validated_by_expert=True), Policy()).breakdown["temporal_relevance"] == 1


@pytest.mark.django_db(transaction=True)
def test_concurrent_feedback_is_never_lost(site, owner):
    chunk = minutes(owner)
    people = [Person(site, f"member-{number}", "member") for number in range(4)] * 2
    together = Barrier(len(people))

    def act(person):
        try:
            together.wait()
            give_signal(person.viewer, chunk, "validation")
            record_retrievals(site.pk, [chunk.pk])
            correct(owner.viewer, chunk, "The budget is 45 thousand euros.")
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(act, people))

    chunk.refresh_from_db()
    assert chunk.trust_breakdown["human_feedback"] == pytest.approx(5 / 7, abs=1e-4)
    assert (chunk.signals.count(), chunk.corrections.count(), chunk.usage.retrievals) == (5, 1, 8)
    history = list(chunk.history.values_list("old_score", "new_score"))
    assert len(history) == 6 and [old for old, _ in history[1:]] == [new for _, new in history[:-1]]


def test_only_citations_on_a_page_count_and_move_no_score_until_the_daily_job(owner):
    chunk = minutes(owner)
    assert owner.search("orchard budget") and not Usage.unscoped.exists()
    for _ in range(2):
        record_retrievals(owner.site.pk, [chunk.pk])
    assert Usage.unscoped.get().retrievals == 2
    assert breakdown(owner, chunk, "validation")["usage_patterns"] == 0.5

    assert rescore_daily(owner.site.pk) == 1
    assert chunk.history.last().breakdown["usage_patterns"] == pytest.approx(2 / 6, abs=1e-4)


def test_the_daily_job_takes_what_has_aged_notably_or_lost_its_validation(owner, capsys):
    fresh, slow, validated = minutes(owner, 0), minutes(owner, 0, topic="history"), minutes(owner, 900)
    give_signal(owner.viewer, validated, "validation")
    with days_later(31):
        rescore_daily(owner.site.pk)
        assert [each.history.last().reason for each in (fresh, slow, validated)] == [
            "aged",
            "ingested",
            "aged",
        ]
        call_command("rescore")
    assert slow.history.last().reason == "rescored" and "ipe/matriz: 3" in capsys.readouterr().out


def test_new_tables_rescore_the_organization_even_if_the_task_is_lost(owner, neighbour, outsider):
    ours, theirs = minutes(neighbour), minutes(outsider)
    save_settings(owner.viewer, {"decay_days": {"financial": 3000, "process": 180}}, open_corrections=False)
    assert neighbour.get("status").json()["pending_links"] > 0
    with days_later(0.001):
        sweep()
    assert ours.history.last().breakdown["temporal_relevance"] == pytest.approx(0.99, abs=0.001)
    assert not Rescoring.unscoped.exists() and theirs.history.last().reason == "ingested"


def test_every_scheduled_task_exists():
    app.loader.import_default_modules()
    assert {entry["task"] for entry in settings.CELERY_BEAT_SCHEDULE.values()} <= set(app.tasks)
