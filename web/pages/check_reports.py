"""Storing a check's findings, and showing them for as long as the passages behind them stand."""

import hashlib
from collections import Counter
from dataclasses import asdict
from typing import Any, cast

from django.utils.translation import gettext_lazy as _

from assistant.check import Checked, why_unverified
from assistant.documents.visibility import shown_chunks
from assistant.models import CheckReport
from defense.hallucinations import Pattern
from defense.policy import rules_for
from retrieval.models import Chunk
from tenancy.viewer import Viewer
from verification.verifier import CheckedClaim, Verdict
from web.pages.highlights import claim_pieces, keyed
from web.pages.search import found_passage

_WARNINGS = {
    Pattern.FABRICATED_SOURCE.value: _("It names a source that the documents do not have."),
    Pattern.OMISSION.value: _("It leaves out an exception, a condition or a warning."),
    Pattern.AGGREGATOR_BIAS.value: _("It cites a copy in place of the original."),
    Pattern.SKIPPED_STEPS.value: _("It skips a step of the procedure."),
    Pattern.RUNTIME_ERROR_HALLUCINATION.value: _("It reports an error that the documents do not have."),
    Pattern.CONFLICTING_SUMMARIES.value: _("It contradicts itself."),
}
_GUARD_FAILED = _("One of the checks could not be run.")

Marked = list[Any]  # a chunk's id, and spans in it


def keep_report(viewer: Viewer, text: str, question: str, checked: Checked) -> CheckReport:
    """Personal data in the text is masked as it is in a question."""
    rules, claims = rules_for(viewer), checked.verification.claims
    others = [
        (other, at) for other in checked.conflicts if (at := other.hit.chunk.text.find(other.text)) >= 0
    ]
    read = [*checked.chunks, *(other.hit.chunk for other, _at in others)]
    text = rules.mask(text)
    findings = {
        "claims": [asdict(claim) | {"sources": _sources(claim, checked)} for claim in claims],
        "out_of_time": checked.verification.out_of_time,
        "conflicts": [[other.hit.chunk.pk, [[at, at + len(other.text)]]] for other, at in others],
        "warnings": [[each.kind, text[each.start : each.end], each.correction] for each in checked.patterns],
    }
    return CheckReport.objects.create(
        site_id=viewer.site_id,
        user_id=cast(int, viewer.user_id),
        text=text,
        question=rules.mask(question),
        findings=rules.mask_within(findings) | {"read": [[each.pk, _digest(each)] for each in read]},
        documents=list({each.document_id for each in read}),
    )


def shown_report(viewer: Viewer, report: CheckReport) -> dict[str, Any]:
    """Returns the context for pages/check.html, or nothing if a passage changed or closed to the viewer."""
    findings, read = report.findings, dict(report.findings.get("read", []))
    chunks = {each.pk: each for each in shown_chunks(viewer, pk__in=read)[:]}
    if not findings or read != {pk: _digest(each) for pk, each in chunks.items()}:
        return {}

    def passages(marked: list[Marked]) -> list[dict[str, Any]]:
        return [found_passage(chunks[pk], list(map(tuple, spans))) for pk, spans in marked]

    claims = keyed("claim", [each | {"sources": passages(each["sources"])} for each in findings["claims"]])
    verdicts = [Verdict(each["verdict"]) for each in findings["claims"]]
    counts = Counter(verdicts)
    return {
        "pieces": claim_pieces(report.text, claims),
        "claims": claims,
        "notes": why_unverified(verdicts, findings["out_of_time"]),
        "counts": [(verdict, counts[verdict]) for verdict in reversed(Verdict) if counts[verdict]],
        "conflicts": passages(findings["conflicts"]),
        "warnings": [(_WARNINGS.get(kind, _GUARD_FAILED), *rest) for kind, *rest in findings["warnings"]],
    }


def _digest(chunk: Chunk) -> str:
    return hashlib.sha256(chunk.text.encode()).hexdigest()[:16]


def _sources(claim: CheckedClaim, checked: Checked) -> list[Marked]:
    """Returns a claim's source passages. An unconfirmed claim gets none, as they would seem to confirm it."""
    evidence = claim.evidence if claim.verdict in (Verdict.SUPPORTED, Verdict.CONTRADICTED) else ()
    if claim.verdict == Verdict.CONTRADICTED:
        evidence = evidence[:1]  # the one that the correction quotes
    return [
        [checked.chunks[source].pk, [[e.start, e.end] for e in evidence if e.source == source]]
        for source in dict.fromkeys(each.source for each in evidence)
    ]
