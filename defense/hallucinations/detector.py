"""Running every hallucination detector on an answer."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import inference
from defense.findings import GUARD_FAILURE, Finding, Severity, run_guard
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
    found: list[Finding] = []
    try:
        for detector in _DETECTORS:
            inference.check_time()
            name = detector.__name__.replace("_", " ")
            found += run_guard(name, reading.answer, partial(_while_there_is_time, detector, reading))
        inference.check_time()
    except inference.InferenceTimeout:
        reason = "Time ran out before every pattern was looked for, so the text was not cleared."
        found.append(Finding(GUARD_FAILURE, 0, len(reading.answer), 1, reason, Severity.HIGH))
    return sorted(found, key=lambda finding: finding.start)


def _while_there_is_time(
    detector: Callable[[Reading], Iterable[Finding]], reading: Reading
) -> Iterator[Finding]:
    """Keeps what the detector found before the time ran out."""
    try:
        yield from detector(reading)
    except inference.InferenceTimeout:
        if inference.seconds_left():  # another limit than ours, so it is a failure like any other
            raise
