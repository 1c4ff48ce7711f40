"""An organization's validations and corrections, as one verdict for each chunk."""

from itertools import groupby
from operator import attrgetter

from trust.calibration.curves import Verdict
from trust.models import Correction, Signal

VERDICT_KINDS = (Signal.Kind.VALIDATION, Signal.Kind.CORRECTION)


def verdicts_of(organization_id: int) -> list[Verdict]:
    """Returns a verdict for each chunk: wrong if it was corrected, else the majority's. Ties are left out."""
    made = Correction.unscoped.filter(site__organization=organization_id).exclude(corrected=None)
    corrected = set(made.values_list("original", flat=True))
    # A corrected chunk's score is set, not computed, so it says nothing of the curve.
    signals = Signal.unscoped.filter(
        site__organization=organization_id, kind__in=VERDICT_KINDS, chunk__born_of=None
    )
    verdicts = []
    for chunk_id, group in groupby(signals.order_by("chunk_id", "pk").iterator(), attrgetter("chunk_id")):
        said = list(group)
        lead = sum((1 + each.by_expert) * (1 if each.kind == Signal.Kind.VALIDATION else -1) for each in said)
        if lead or chunk_id in corrected:
            validated = lead > 0 and chunk_id not in corrected
            verdicts.append(Verdict(said[0].score_before, said[0].breakdown_before, validated))
    return verdicts
