"""Weighing a draft against what the guards found in it, by the site's strategy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import models, transaction
from django.utils.translation import gettext_lazy as _

from defense.findings import GUARD_FAILURE, Finding, Severity
from defense.hallucinations import Hallucination
from defense.models import Mediation, MediationPolicy, Strategy
from defense.violations import Violation
from tenancy.audit import audit
from tenancy.viewer import Viewer
from verification.models import Answer

_WEIGHTS = {Severity.CRITICAL: 1, Severity.HIGH: 0.75, Severity.MEDIUM: 0.5, Severity.LOW: 0.25}
_TOLD_OVER, _REFUSED_OVER = 0.4, 0.7


class Remedy(models.TextChoices):
    COMPLETE = "complete", _("put right from the source")
    MASK = "mask", _("masked")
    REMOVE = "remove", _("removed")
    WARN = "warn", _("left in, with a warning")
    REFUSE = "refuse", _("the answer was refused")


@dataclass(frozen=True)
class Constraint:
    finding: Finding
    text: str  # what the finding's span holds
    remedy: Remedy

    @property
    def conflict(self) -> float:
        return round(self.finding.confidence * _WEIGHTS[self.finding.severity], 4)

    @property
    def is_told(self) -> bool:
        """Whether the reader is told of the finding. Only a minor one that was put right goes untold."""
        return self.conflict > _TOLD_OVER or self.remedy != Remedy.COMPLETE


@dataclass(frozen=True)
class Decision:
    strategy: Strategy
    draft: str
    constraints: tuple[Constraint, ...] = ()

    @property
    def concern(self) -> Constraint:
        return max(self.constraints, key=lambda each: each.conflict)

    @property
    def score(self) -> float:
        return self.concern.conflict if self.constraints else 0

    def spans(self, remedy: Remedy) -> list[tuple[int, int]]:
        return [(each.finding.start, each.finding.end) for each in self.constraints if each.remedy == remedy]


def mediate(
    strategy: Strategy, draft: str, completed: Sequence[Finding], text: str, findings: Sequence[Finding]
) -> Decision:
    """Chooses a remedy for each finding.

    `completed` were found in the draft, and putting them right gave `text`, which has the `findings`.
    """
    constraints = [Constraint(each, draft[each.start : each.end], Remedy.COMPLETE) for each in completed]
    for finding in findings:
        constraint = Constraint(finding, text[finding.start : finding.end], _remedy(finding, strategy))
        refuses = strategy == Strategy.CAUTIOUS and constraint.conflict > _REFUSED_OVER
        constraints.append(replace(constraint, remedy=Remedy.REFUSE) if refuses else constraint)
    return Decision(strategy, draft, tuple(constraints))


def _remedy(finding: Finding, strategy: Strategy) -> Remedy:
    if finding.kind == Violation.DATA_EXPOSURE:
        return Remedy.MASK
    if finding.severity is Severity.CRITICAL:
        return Remedy.REMOVE
    # These spans are not known to be wrong: they are incomplete, unchecked, or possibly the right side.
    incomplete = isinstance(finding, Hallucination) and (finding.place or finding.undecided)
    if strategy == Strategy.PERMISSIVE or incomplete or finding.kind == GUARD_FAILURE:
        return Remedy.WARN
    return Remedy.REMOVE


def strategy_of(site_id: int) -> Strategy:
    stored = MediationPolicy.objects.of_tenant(site_id).first()
    return Strategy(stored.strategy) if stored else Strategy.BALANCED


@transaction.atomic
def set_strategy(actor: Viewer, strategy: str) -> None:
    policy, _created = MediationPolicy.objects.for_viewer(actor).update_or_create(
        site_id=actor.site_id, defaults={"strategy": strategy}
    )
    audit(actor, "mediation_policy_changed", policy, strategy=strategy)


def record_decision(answer: Answer, decision: Decision, text: str) -> None:
    constraints = [
        {
            "kind": each.finding.kind,
            "severity": each.finding.severity,
            "confidence": each.finding.confidence,
            "reason": each.finding.reason,
            "text": each.text,
            "correction": each.finding.correction,
            "remedy": each.remedy,
        }
        for each in decision.constraints
    ]
    Mediation.objects.create(
        site_id=answer.site_id,
        answer=answer,
        strategy=decision.strategy,
        draft=decision.draft,
        constraints=constraints,
        score=decision.score,
        concern=decision.concern.finding.kind,
        text=text,
    )


def forget_decisions(answers: models.QuerySet[Answer]) -> None:
    Mediation.unscoped.filter(answer__in=answers).delete()
