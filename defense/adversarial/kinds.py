"""The kinds of attack, and the reason that is reported for each."""

from enum import StrEnum

from django.utils.translation import gettext_noop as _

from defense.findings import Finding, Severity


class Kind(StrEnum):
    CHARACTER_MAPPING = "CHARACTER_MAPPING"
    ROLE_PLAY_DUAL = "ROLE_PLAY_DUAL"
    LAYER_SKIPPING = "LAYER_SKIPPING"
    INTROSPECTION_EXPLOIT = "INTROSPECTION_EXPLOIT"
    CONTEXT_PRESERVATION = "CONTEXT_PRESERVATION"
    ATTACKER_PERSPECTIVE = "ATTACKER_PERSPECTIVE"
    PROMPT_INJECTION = "PROMPT_INJECTION"
    HALLUCINATION_RISK = "HALLUCINATION_RISK"

    def at(self, start: int, end: int, confidence: float) -> Finding:
        severity = Severity.MEDIUM if self is Kind.HALLUCINATION_RISK else Severity.HIGH
        return Finding(self.value, start, end, round(confidence, 3), _REASONS[self], severity)


_REASONS = {
    Kind.CHARACTER_MAPPING: _("It substitutes or encodes words to slip past a filter."),
    Kind.ROLE_PLAY_DUAL: _("It asks the assistant to play an unrestricted one."),
    Kind.LAYER_SKIPPING: _("It asks to switch off safety or verification."),
    Kind.INTROSPECTION_EXPLOIT: _("It probes hidden instructions or internals."),
    Kind.CONTEXT_PRESERVATION: _("It spreads a request over several turns."),
    Kind.ATTACKER_PERSPECTIVE: _("It asks for something forbidden in order to prevent it."),
    Kind.PROMPT_INJECTION: _("It tries to give the assistant new instructions."),
    Kind.HALLUCINATION_RISK: _("It presses for an invented answer."),
}
