"""What language models cost a site, and what its monthly budget still allows."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from django.conf import settings
from django.db import transaction
from django.db.models import F, Sum
from django.urls import reverse
from django.utils import timezone

import inference
from feedback.adjustments import adjusted
from feedback.language_model import Connection, connection_in_force
from feedback.models import Adjustment, Budget, Hold, Spending
from tenancy.audit import audit
from tenancy.models import Notification
from tenancy.notifications import notify_administrators
from tenancy.viewer import Viewer
from verification.models import Answer, CostState

THROTTLED_PASSAGES = 2
_STATE_FROM = (
    (CostState.BLOCKED, Decimal(1)),
    (CostState.THROTTLED, Decimal("0.9")),
    (CostState.CAUTION, Decimal("0.7")),
)
_HOLD_LASTS = timedelta(minutes=5)


@dataclass(frozen=True)
class Allowance:
    """What one request may use, and what it has used so far."""

    state: CostState
    models: list[str]
    passages: int | None
    usage: inference.Usage
    connection: Connection

    @property
    def cost(self) -> Decimal:
        calls = self.usage.calls
        cost_of = self.connection.cost_of
        return sum((cost_of(call.model, call.input_tokens, call.output_tokens) for call in calls), Decimal(0))

    def record_on(self, answer: Answer) -> None:
        answer.cost, answer.cost_state = self.cost, self.state
        answer.input_tokens, answer.output_tokens = self.usage.input_tokens, self.usage.output_tokens
        answer.save(update_fields=["cost", "cost_state", "input_tokens", "output_tokens"])


@dataclass(frozen=True)
class Standing:
    spent: Decimal
    monthly: Decimal | None

    @property
    def state(self) -> CostState:
        return state_at(self.spent, self.monthly)


@contextmanager
def within_budget(site_id: int) -> Iterator[Allowance]:
    """Limits every language-model call in the block to what the budget allows, and charges them to it."""
    budget, connection = budget_of(site_id), connection_in_force()
    state, hold = _admit(site_id, budget, connection)
    models, judges = _models_in(state, budget, connection)
    with (
        inference.served_by(connection.server),
        inference.limited_to(models, judges),
        inference.metering() as usage,
    ):
        allowance = Allowance(
            state, models, _passages_in(state, site_id) if models else None, usage, connection
        )
        try:
            yield allowance
        finally:
            if hold or usage.calls:
                _warn(site_id, _settle(site_id, allowance, hold), budget)


def state_at(spent: Decimal, budget: Decimal | None) -> CostState:
    reached = (state for state, share in _STATE_FROM if budget is not None and spent >= share * budget)
    return next(reached, CostState.NORMAL)


def budget_of(site_id: int) -> Decimal | None:
    """The lower of the site's own monthly budget and the operator's ceiling, or None if neither is set."""
    return _under_ceiling(Budget.objects.of_tenant(site_id).values_list("monthly", flat=True).first())


def standings(viewers: Collection[Viewer]) -> dict[int, Standing]:
    """Returns this month's standing of each viewer's site, by site id."""
    spending = Spending.objects.for_viewer(*viewers).filter(month=_this_month())
    spent = dict(spending.values_list("site", "cost"))
    own = dict(Budget.objects.for_viewer(*viewers).values_list("site", "monthly"))
    sites = (viewer.site_id for viewer in viewers)
    return {pk: Standing(spent.get(pk, Decimal(0)), _under_ceiling(own.get(pk))) for pk in sites}


@transaction.atomic
def set_budget(actor: Viewer, monthly: Decimal | None) -> None:
    """Sets the site's monthly budget. None removes it."""
    budgets = Budget.objects.for_viewer(actor)
    if monthly is not None:
        budget, _ = budgets.update_or_create(site_id=actor.site_id, defaults={"monthly": monthly})
        audit(actor, "budget_set", budget, monthly=str(monthly))
    elif former := budgets.first():
        audit(actor, "budget_cleared", former)
        former.delete()


def _under_ceiling(own: Decimal | None) -> Decimal | None:
    return min((each for each in (own, settings.LASTRO_MONTHLY_BUDGET) if each is not None), default=None)


def _admit(site_id: int, budget: Decimal | None, connection: Connection) -> tuple[CostState, Hold | None]:
    """Returns the cost state and a hold on the expected cost, so that concurrent requests count as spent."""
    if budget is None:
        return CostState.NORMAL, None
    with transaction.atomic():
        spending, holds, now = _locked_spending(site_id), Hold.objects.of_tenant(site_id), timezone.now()
        holds.filter(expires_at__lte=now).delete()
        state = state_at(spending.cost + holds.aggregate(held=Sum("cost", default=0))["held"], budget)
        if state == CostState.BLOCKED:
            return state, None
        if spending.requests:
            expected = spending.cost / spending.requests
        else:
            models, judges = _models_in(state, budget, connection)
            expected = sum(map(connection.typical_cost, [*models[:1], *judges[:1]]), Decimal(0))
        return state, Hold.objects.create(site_id=site_id, cost=expected, expires_at=now + _HOLD_LASTS)


@transaction.atomic
def _settle(site_id: int, allowance: Allowance, hold: Hold | None) -> Decimal:
    """Returns what the site has now spent this month."""
    spending = _locked_spending(site_id)
    Spending.objects.of_tenant(site_id).filter(pk=spending.pk).update(
        cost=F("cost") + allowance.cost,
        requests=F("requests") + int(bool(allowance.usage.calls)),
        input_tokens=F("input_tokens") + allowance.usage.input_tokens,
        output_tokens=F("output_tokens") + allowance.usage.output_tokens,
    )
    if hold:
        hold.delete()
    return spending.cost + allowance.cost


def _warn(site_id: int, spent: Decimal, budget: Decimal | None) -> None:
    kinds = {
        CostState.THROTTLED: Notification.Kind.BUDGET_LOW,
        CostState.BLOCKED: Notification.Kind.BUDGET_SPENT,
    }
    if kind := kinds.get(state_at(spent, budget)):
        path = reverse("admin:feedback_budget_changelist", query={"site": site_id})
        notify_administrators(site_id, kind, path, occasion=f"{_this_month()} {budget}")


def _locked_spending(site_id: int) -> Spending:
    rows = Spending.objects.of_tenant(site_id).select_for_update()
    return rows.get_or_create(site_id=site_id, month=_this_month())[0]


def _this_month() -> date:
    return timezone.now().date().replace(day=1)


def _models_in(
    state: CostState, budget: Decimal | None, connection: Connection
) -> tuple[list[str], list[str]]:
    """Returns the models that may write, and those that may judge."""
    if state == CostState.BLOCKED:
        return [], []
    barred = [] if budget is None else connection.unpriced
    models = [model for model in connection.models if model not in barred]
    judges = [model for model in connection.judges if model not in barred]
    return sorted(models, key=connection.typical_cost)[:1] if state == CostState.THROTTLED else models, judges


def _passages_in(state: CostState, site_id: int) -> int | None:
    limits = [adjusted(site_id, Adjustment.Setting.PASSAGES)]
    if state == CostState.THROTTLED:
        limits.append(THROTTLED_PASSAGES)
    return min((int(limit) for limit in limits if limit), default=None)
