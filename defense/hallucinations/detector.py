"""Running every hallucination detector on an answer."""

from functools import partial

from defense.findings import Finding, run_guard
from defense.hallucinations.aggregators import copies_cited
from defense.hallucinations.answer import Reading
from defense.hallucinations.contradictions import contradictions
from defense.hallucinations.errors import invented_errors
from defense.hallucinations.omissions import omissions
from defense.hallucinations.references import fabricated_sources
from defense.hallucinations.steps import skipped_steps

_DETECTORS = (fabricated_sources, omissions, copies_cited, skipped_steps, invented_errors, contradictions)


def find_hallucinations(reading: Reading) -> list[Finding]:
    """Returns findings in the answer's order. A detector that fails is a finding; the others still run."""
    found = [
        finding
        for detector in _DETECTORS
        for finding in run_guard(
            detector.__name__.replace("_", " "), reading.answer, partial(detector, reading)
        )
    ]
    return sorted(found, key=lambda finding: finding.start)
