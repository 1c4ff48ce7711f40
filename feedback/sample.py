"""Simulated activity for the dashboard. It makes no label, review or spending, and no report counts it."""

import random
from datetime import datetime, timedelta
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from feedback.models import DOWN, UP, Gap, Rating, Reason
from feedback.rating import facts_of
from tenancy.audit import audit
from tenancy.models import Site
from tenancy.viewer import Viewer
from verification.models import QUOTED, Answer, CostState

_ANSWERS, _DAYS = 3000, 30
_SHARE_DECLINED, _SHARE_RATED = 0.07, 0.55
_LARGE, _SMALL = "sample-large", "sample-small"
_PROVIDERS = {_LARGE: "sample-cloud", _SMALL: "sample-cloud", QUOTED: "lastro"}
_PRICE_OF_A_TOKEN = {_LARGE: Decimal("0.000004"), _SMALL: Decimal("0.0000005"), QUOTED: Decimal(0)}
# A budget that ran out and was renewed: each state with its first day, counted back from now.
_STATES = (
    (6, CostState.NORMAL),
    (7.5, CostState.BLOCKED),
    (12, CostState.THROTTLED),
    (16, CostState.CAUTION),
    (_DAYS, CostState.NORMAL),
)
_UNCOVERED = {
    "Does the company offer a dental plan?": 9,
    "A empresa oferece plano odontológico?": 6,
    "Is dental care covered by our health plan?": 3,
    "How long is parental leave?": 7,
    "Quanto tempo dura a licença parental?": 4,
    "Can I park my car at the roastery?": 5,
    "Is there staff parking at the roastery?": 3,
    "How do I reset my VPN password?": 4,
    "Como troco a senha da VPN?": 2,
    "Which of our coffees are certified organic?": 3,
}
_COVERED = (
    "How many days a week can office staff work from home?",
    "What is the daily meal limit on business trips?",
    "Qual é o limite diário para refeições em viagens?",
    "How long is the warranty on the espresso machine's boiler?",
    "Com quanta antecedência devo pedir férias?",
    "Qual é o preço por quilo do café Serra Alta no atacado?",
    "How does a customer pause a subscription?",
    "When does the Curitiba shop open?",
    "How often must the grinder's burrs be replaced?",
    "Who approves samples for importers?",
    "At what temperature is the medium roast finished?",
    "In what year was the company founded?",
)
_PRAISE = {"": 12, Reason.HELPFUL: 6, Reason.CLEAR: 3}
_COMPLAINTS = {
    "": 4,
    Reason.INCOMPLETE: 7,
    Reason.INCORRECT: 4,
    Reason.TOO_GENERIC: 3,
    Reason.CONFUSING: 2,
    Reason.TOO_SLOW: 1,
    Reason.OTHER: 1,
}


@transaction.atomic
def add_sample(actor: Viewer) -> None:
    """Replaces the site's sample, so that it ends today."""
    site = Site.objects.select_for_update(no_key=True).get(pk=actor.site_id)
    _delete(site.pk)
    chance, now = random.Random(0), timezone.now()
    answers = Answer.objects.bulk_create(_answer(site, now, chance) for _ in range(_ANSWERS))
    rated = [answer for answer in answers if chance.random() < _SHARE_RATED]
    Rating.objects.bulk_create(_rating(site, answer, chance) for answer in rated)
    audit(actor, "sample_added", site)


@transaction.atomic
def remove_sample(actor: Viewer) -> None:
    site = Site.objects.select_for_update(no_key=True).get(pk=actor.site_id)
    _delete(site.pk)
    audit(actor, "sample_removed", site)


def _delete(site_id: int) -> None:
    Answer.objects.of_tenant(site_id).filter(sample=True).delete()
    Gap.objects.of_tenant(site_id).filter(sample=True).delete()


def _answer(site: Site, now: datetime, chance: random.Random) -> Answer:
    age = chance.uniform(0, _DAYS)
    state = next(state for days, state in _STATES if age <= days)
    answer = Answer(site=site, sample=True, language="en", cost_state=state, created_at=now - timedelta(age))
    if chance.random() < _SHARE_DECLINED:
        answer.status, answer.question = Answer.Status.ABSTAINED, _pick(_UNCOVERED, chance)
        return answer
    answer.status, answer.question = Answer.Status.ANSWERED, chance.choice(_COVERED)
    answer.confidence = answer.raw_confidence = 0.25 + 0.75 * chance.betavariate(2.6, 0.9)
    answer.similarity = chance.betavariate(4, 1.6)
    if state == CostState.BLOCKED:
        answer.passages_used = chance.randint(1, 2)
        return answer
    throttled = state == CostState.THROTTLED
    answer.fallback_used = not throttled and chance.random() < 0.12
    answer.model = _SMALL if throttled or answer.fallback_used else _LARGE
    answer.provider = _PROVIDERS[answer.model]
    answer.passages_used = chance.choice((1, 2, 2) if throttled else (1, 2, 3, 3, 4, 4))
    answer.input_tokens, answer.output_tokens = 300 + 350 * answer.passages_used, chance.randint(60, 200)
    answer.cost = _PRICE_OF_A_TOKEN[answer.model] * (answer.input_tokens + answer.output_tokens)
    return answer


def _rating(site: Site, answer: Answer, chance: random.Random) -> Rating:
    """Simulates a rating: lower for a refusal, a doubtful answer, the small model or a fourth passage."""
    liked = 0.25 if answer.confidence < 0.55 else 0.93
    liked -= 0.16 * (answer.model == _SMALL) + 0.13 * (answer.passages_used == 4)
    up = chance.random() < liked
    return Rating(
        organization_id=site.organization_id,
        value=UP if up else DOWN,
        reason=_pick(_PRAISE if up else _COMPLAINTS, chance),
        created_at=answer.created_at,
        **facts_of(answer),
    )


def _pick(weights: dict[str, int], chance: random.Random) -> str:
    return chance.choices(list(weights), list(weights.values()))[0]
