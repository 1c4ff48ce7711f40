"""Running the guards on a text, and what their findings add up to."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from django.db import models
from django.utils.translation import gettext_lazy as _

from defense.adversarial.planted import find_planted
from defense.adversarial.scoring import CONFIDENT, NOTICED
from defense.adversarial.typed import find_attacks
from defense.findings import Finding, Severity
from defense.models import Direction
from defense.violations import Regulation, find_violations

logger = logging.getLogger(__name__)

GUARD_FAILURE = "GUARD_FAILURE"
_PER_PATTERN, _PER_VIOLATION = 0.15, 0.5
_CAUTION, _SUSPICIOUS, _CRITICAL = 0.2, 0.4, 0.6


class Level(models.TextChoices):
    """Each with its recommendation."""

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
        """A kind counts once, however often it is found."""
        noticed = sorted((each.confidence, each.kind) for each in self.patterns if each.confidence > NOTICED)
        scores = {kind: confidence for confidence, kind in noticed}.values()
        risk = _PER_PATTERN * sum(scores) + _PER_VIOLATION * len({each.kind for each in self.violations})
        if max(scores, default=0) >= CONFIDENT:
            risk = max(risk, _SUSPICIOUS)
        if self.direction == Direction.INPUT and any(
            each.confidence >= CONFIDENT for each in self.violations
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
) -> Screening:
    """`earlier` has the person's previous turns. A guard that fails flags the text; the others still run."""
    failures: list[Finding] = []

    def run(name: str, guard: Callable[[], list[Finding]]) -> list[Finding]:
        try:
            return guard()
        except Exception as error:
            logger.exception("The guard for %s failed", name)
            reason = f"The guard for {name} failed ({type(error).__name__}), so the text was not cleared."
            failures.append(Finding(GUARD_FAILURE, 0, len(text), 1, reason, Severity.HIGH))
            return []

    typed = direction == Direction.INPUT
    patterns = run("attacks", lambda: find_attacks(text, earlier) if typed else find_planted(text))
    violations = run("violations", lambda: find_violations(text, direction, regulations))
    return Screening(direction, (*patterns, *failures), tuple(violations))
