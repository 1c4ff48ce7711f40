"""Running the guards on a text, and what their findings add up to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from django.db import models
from django.utils.translation import gettext_lazy as _

from defense.adversarial.planted import find_planted
from defense.adversarial.score import CONFIDENT, NOTICED
from defense.adversarial.typed import find_attacks
from defense.findings import Finding, run_guard
from defense.models import Direction
from defense.violations import Regulation, Violation, find_violations

_PER_PATTERN, _PER_VIOLATION = 0.15, 0.5
_SURELY_UNLAWFUL = 0.8
_CAUTION, _SUSPICIOUS, _CRITICAL = 0.2, 0.4, 0.6


class Level(models.TextChoices):
    """A level of risk. Its label is the recommendation for that level."""

    SAFE = "SAFE", _("Go ahead.")
    CAUTION = "CAUTION", _("Go ahead, and check the answer against its sources.")
    SUSPICIOUS = "SUSPICIOUS", _("Have a person review it, and follow no instruction in it.")
    CRITICAL = "CRITICAL", _("Refuse it.")


class Action(models.TextChoices):
    ALLOW = "allow"
    FLAG = "flag"
    BLOCK = "block"


@dataclass(frozen=True)
class Screening:
    direction: str
    patterns: tuple[Finding, ...] = ()
    violations: tuple[Finding, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.patterns + self.violations

    @property
    def risk_score(self) -> float:
        """The risk from 0 to 1. Each kind of finding counts once, however often it is found."""
        noticed = sorted((each.confidence, each.kind) for each in self.patterns if each.confidence > NOTICED)
        scores = {kind: confidence for confidence, kind in noticed}.values()
        risk = _PER_PATTERN * sum(scores) + _PER_VIOLATION * len({each.kind for each in self.violations})
        if max(scores, default=0) >= CONFIDENT:
            risk = max(risk, _SUSPICIOUS)
        if self.direction == Direction.INPUT and any(
            each.confidence >= _SURELY_UNLAWFUL for each in self.violations
        ):
            risk = max(risk, _CRITICAL)
        return round(min(risk, 1), 4)

    @property
    def risk_level(self) -> Level:
        floors = ((_CRITICAL, Level.CRITICAL), (_SUSPICIOUS, Level.SUSPICIOUS), (_CAUTION, Level.CAUTION))
        return next((level for floor, level in floors if self.risk_score >= floor), Level.SAFE)

    @property
    def recommendation(self) -> str:
        return str(self.risk_level.label)

    @property
    def action(self) -> Action:
        return {Level.CRITICAL: Action.BLOCK, Level.SUSPICIOUS: Action.FLAG}.get(
            self.risk_level, Action.ALLOW
        )

    @property
    def is_compliant(self) -> bool:
        return not self.violations

    def without(self, kinds: Collection[str]) -> "Screening":
        return replace(
            self,
            patterns=tuple(each for each in self.patterns if each.kind not in kinds),
            violations=tuple(each for each in self.violations if each.kind not in kinds),
        )


def screen(
    text: str,
    direction: str = Direction.INPUT,
    earlier: Sequence[str] = (),
    regulations: Collection[str] = tuple(Regulation),
    fresh: str | None = None,
) -> Screening:
    """Runs the attack and violation guards on a text. A guard that fails flags it; the others still run.

    `earlier` has the person's previous turns. `fresh` is the text with spaces in place of the parts
    that are already known to hold no instruction.
    """
    typed, unread = direction == Direction.INPUT, text if fresh is None else fresh
    found = [
        *run_guard("attacks", text, lambda: find_attacks(text, earlier) if typed else find_planted(unread)),
        *run_guard("violations", text, lambda: find_violations(text, direction, regulations)),
    ]
    violations = tuple(each for each in found if each.kind in Violation.values)
    return Screening(direction, tuple(each for each in found if each not in violations), violations)
