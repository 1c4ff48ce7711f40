"""The patterns of hallucination, and the findings that report them."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from django.utils.translation import gettext_noop as _

from defense.findings import Finding, Severity
from verification.verifier import Evidence


class Place(Enum):
    """Where the source's words go, beside a finding's span, to put the answer right."""

    BEFORE = auto()
    INSTEAD = auto()
    AFTER = auto()


@dataclass(frozen=True)
class Hallucination(Finding):
    grounds: tuple[Evidence, ...] = ()  # where the sources have its `correction`
    place: Place | None = None  # None if no quotation puts it right
    undecided: bool = False  # its claim is supported, so what it contradicts may be the wrong one


class Pattern(StrEnum):
    FABRICATED_SOURCE = "FABRICATED_SOURCE"
    OMISSION = "OMISSION"
    AGGREGATOR_BIAS = "AGGREGATOR_BIAS"
    SKIPPED_STEPS = "SKIPPED_STEPS"
    RUNTIME_ERROR_HALLUCINATION = "RUNTIME_ERROR_HALLUCINATION"
    CONFLICTING_SUMMARIES = "CONFLICTING_SUMMARIES"

    def at(self, start: int, end: int, *grounds: Evidence, place: Place | None = None) -> Hallucination:
        confidence, severity, reason = _TRAITS[self]
        correction = " ".join(each.text for each in grounds)
        return Hallucination(
            self.value, start, end, confidence, reason, severity, (), correction, grounds, place
        )


# The confidences are not fitted. They rank how much of each detector is a plain look-up.
_TRAITS = {
    Pattern.FABRICATED_SOURCE: (0.95, Severity.HIGH, _("It names a source that none of the sources has.")),
    Pattern.OMISSION: (0.75, Severity.MEDIUM, _("It leaves out an exception, a condition or a warning.")),
    Pattern.AGGREGATOR_BIAS: (0.8, Severity.LOW, _("It cites a copy though the original was retrieved.")),
    Pattern.SKIPPED_STEPS: (0.75, Severity.MEDIUM, _("It skips a step of the source's procedure.")),
    Pattern.RUNTIME_ERROR_HALLUCINATION: (
        0.95,
        Severity.HIGH,
        _("It reports an error that neither the question nor a source has."),
    ),
    Pattern.CONFLICTING_SUMMARIES: (0.8, Severity.HIGH, _("It contradicts itself or an earlier answer.")),
}
