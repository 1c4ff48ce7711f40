from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from threading import Barrier

import pytest
from django.utils import timezone

import inference
from feedback import adjustments, budgets
from feedback.models import Hold, Spending
from tests.support.mock_llm import PROMPT_TOKENS, completion
from tests.support.ratings import at_once
from tests.support.reviews import QUESTION, RETURNS
from verification.models import Answer

pytestmark = pytest.mark.any_model

HELLO = [inference.Message("user", "Hello.")]


def spent_by(site):
    return budgets.standings([site.operator()])[site.pk].spent


@pytest.fixture
def priced(llm, settings):
    """The mock counts 10,000 tokens in and 10 out, so a call costs 1 on `large` and 0.1 on `small`."""
    settings.LASTRO_LLM_MODELS = ["large", "small"]
    settings.LASTRO_LLM_PRICES = {
        "large": (Decimal(50), Decimal(50_000)),
        "small": (Decimal(5), Decimal(5000)),
    }
    llm.says(f"{RETURNS} [1]")
    return llm


def spend(person, spent, of):
    budgets.set_budget(person.viewer, Decimal(of))
    month = timezone.now().date().replace(day=1)
    Spending.unscoped.update_or_create(
        site=person.site, month=month, defaults={"cost": spent, "requests": int(spent)}
    )


@pytest.mark.parametrize(
    ("spent", "budget", "state"),
    [
        ("69.99", 100, "NORMAL"),
        ("70", 100, "CAUTION"),
        ("89.99", 100, "CAUTION"),
        ("90", 100, "THROTTLED"),
        ("99.99", 100, "THROTTLED"),
        ("100", 100, "BLOCKED"),
        ("0", 0, "BLOCKED"),
        ("1000", None, "NORMAL"),
    ],
)
def test_the_state_follows_the_share_spent(spent, budget, state):
    assert budgets.state_at(Decimal(spent), budget) == state


def test_a_site_sets_its_budget_within_the_operators_ceiling(owner, site, settings):
    settings.LASTRO_MONTHLY_BUDGET = Decimal(50)
    for typed, status, in_force in [("20", 302, 20), ("-1", 400, 20), ("80", 302, 50), ("", 302, 50)]:
        assert owner.browser.post("/admin/feedback/budget/", {"monthly": typed}).status_code == status
        assert budgets.budget_of(site.pk) == in_force


def test_last_month_another_site_and_a_lapsed_hold_count_for_nothing(owner, neighbour, site):
    spend(owner, 10, of=10)
    Spending.unscoped.update(month=timezone.now().date().replace(day=1) - timedelta(1))
    spend(neighbour, 10, of=10)
    Hold.objects.create(site=site, cost=10, expires_at=timezone.now())
    with budgets.within_budget(site.pk) as allowance:
        assert allowance.state == "NORMAL"
    assert not Hold.unscoped.exists()


@pytest.mark.real_models
def test_each_state_answers_with_what_it_allows(owner, site, priced, settings):
    owner.add("A helmet that customers return with a bicycle is not refunded.")
    owner.add("Customers return a bicycle at the counter of the shop that sold it.")
    owner.add("Customers who return a bicycle must bring its receipt.")
    owner.add(RETURNS)

    def asked_after(spent):
        spend(owner, spent, of=100)
        priced.requests.clear()
        shown = owner.ask(QUESTION)
        assert shown["status"] == "answered" and "45 days" in shown["text"]
        assert [claim["verdict"] for claim in shown["claims"]] == ["supported"]
        answer = Answer.unscoped.get(pk=shown["id"])
        called = [request["model"] for request in priced.requests]
        assert answer.cost == called.count("large") + Decimal("0.1") * called.count("small")
        assert (answer.input_tokens, answer.output_tokens) == (PROMPT_TOKENS * len(called), 10 * len(called))
        assert set(called) <= {answer.model} and spent_by(site) == spent + answer.cost
        return answer

    normal, caution, throttled = asked_after(0), asked_after(70), asked_after(90)
    assert (normal.cost_state, normal.model) == ("NORMAL", "large") and normal.cost >= 1
    assert (caution.cost_state, caution.model) == ("CAUTION", "large")
    assert (throttled.cost_state, throttled.model) == ("THROTTLED", "small")
    assert throttled.passages_used == 2 < normal.passages_used

    adjustments.accept(owner.viewer, "passages", 1)
    assert asked_after(0).passages_used == 1 and "helmet" not in priced.prompts[-1]

    settings.LASTRO_JUDGE_MODELS = ["large"]
    blocked = asked_after(100)
    assert (blocked.cost_state, blocked.model, blocked.cost) == ("BLOCKED", "quoted", 0)
    owner.ask("And what about the one before?", conversation_id=str(blocked.message.conversation_id))
    assert owner.ask("Who won the regatta?")["status"] == "abstained"
    assert priced.requests == []


def test_checking_a_text_pays_for_its_judge_and_goes_on_without_it(owner, site, priced, settings):
    settings.LASTRO_JUDGE_MODELS = ["large"]
    priced.says('{"supported": true}')
    budgets.set_budget(owner.viewer, Decimal(1))
    for _ in range(2):
        checked = owner.post("verify", answer="A bicycle may be returned within 45 days.", sources=[RETURNS])
        assert checked.json()["verdict"] == "supported"
        assert len(priced.requests) == spent_by(site) == 1


@pytest.mark.django_db(transaction=True)
def test_questions_under_way_count_against_the_budget(owner, site, priced, settings):
    settings.LASTRO_LLM_MODELS = ["large"]
    spend(owner, 7, of=10)
    all_admitted = Barrier(8)

    def ask():
        with budgets.within_budget(site.pk) as allowance:
            all_admitted.wait()
            if inference.has_language_model():
                inference.complete(HELLO)
        return allowance.state

    assert sorted(at_once(ask, 8)) == ["BLOCKED"] * 5 + ["CAUTION"] * 2 + ["THROTTLED"]
    assert len(priced.requests) == 3 and spent_by(site) == 10
    assert not Hold.unscoped.exists()


@pytest.mark.django_db(transaction=True)
def test_no_cost_is_lost_to_a_race_or_a_failure(site, priced):
    def ask():
        with pytest.raises(RuntimeError), budgets.within_budget(site.pk):
            inference.complete(HELLO)
            raise RuntimeError

    at_once(ask, 8)
    assert Spending.unscoped.values_list("cost", "requests", "input_tokens").get() == (8, 8, 80_000)


def test_under_a_budget_a_model_with_no_price_neither_writes_nor_judges(owner, site, priced, settings):
    settings.LASTRO_LLM_MODELS, settings.LASTRO_JUDGE_MODELS = ["unpriced", "large"], ["judge"]

    def called():
        priced.requests.clear()
        with budgets.within_budget(site.pk):
            for models in (None, settings.LASTRO_JUDGE_MODELS):
                with suppress(inference.LanguageModelError):
                    inference.complete(HELLO, models=models)
        return [request["model"] for request in priced.requests]

    assert called() == ["unpriced", "judge"]
    for spent in (0, 90):
        spend(owner, spent, of=100)
        assert called() == ["large"]
    settings.LASTRO_LLM_PRICES = {}
    assert called() == []
    settings.LASTRO_LLM_PRICES = dict.fromkeys(["unpriced", "judge"], (Decimal(0), Decimal(0)))
    assert called() == ["unpriced", "judge"]


def test_an_impossible_count_neither_fails_the_answer_nor_empties_the_budget(owner, site, priced):
    owner.add(RETURNS)
    priced.says(completion(f"{RETURNS} [1]", prompt_tokens=2**32 - 1, completion_tokens=2**32 - 1))
    assert "45 days" in owner.ask(QUESTION)["text"]
    assert 0 < spent_by(site) < 10
