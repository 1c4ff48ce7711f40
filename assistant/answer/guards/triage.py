"""Whether a checked reply is shown, shown with a warning, held for review or declined."""

from dataclasses import replace

from assistant.answer.types.phrases import say
from assistant.answer.types.reply import NEAREST_OFFERED, Reply
from feedback.adjustments import threshold_in_force
from retrieval.models import PROVISIONAL_KINDS
from tenancy.viewer import Viewer
from trust.formulas import band
from verification.confidence.calibration import calibrated_confidence
from verification.flags import Flag
from verification.models import HIGH_CONFIDENCE, LOW_CONFIDENCE, Answer
from verification.review.flagging import holds_flagged

_MOST_FROM_WEAK_SOURCE = HIGH_CONFIDENCE - 0.01


def triage(viewer: Viewer, reply: Reply, language: str) -> Reply:
    """Declines, calibrates or holds the reply. Call it last, after every step that may flag the reply."""
    if reply.status not in Answer.STATING:
        return reply
    if reply.route == Answer.Route.DOCUMENTS and not reply.official:
        reply = replace(reply, threshold=threshold_in_force(viewer.site_id))
        if reply.confidence < reply.threshold:
            return _declined(reply, language)
        reply = _calibrated(viewer, reply)
    if not reply.flags:
        return reply
    return replace(reply, held=holds_flagged(viewer.site_id))


def _calibrated(viewer: Viewer, reply: Reply) -> Reply:
    calibrated = calibrated_confidence(viewer.organization_id, reply.confidence)
    low = (reply.confidence if calibrated is None else calibrated) < LOW_CONFIDENCE
    flags = reply.flags | {Flag.LOW_CONFIDENCE} if low else reply.flags
    most = _MOST_FROM_WEAK_SOURCE if reply.is_outdated or _rests_on_weak_source(reply) else 1
    calibrated = calibrated and min(calibrated, most)
    return replace(
        reply, confidence=min(reply.confidence, most), calibrated_confidence=calibrated, flags=flags
    )


def _rests_on_weak_source(reply: Reply) -> bool:
    cited = {n for claim in reply.verification.claims for n in claim.cited} if reply.verification else set()
    chunks = [source.hit.chunk for n, source in enumerate(reply.sources, 1) if n in cited]
    return any(band(each.trust_score) == "low" or each.document.kind in PROVISIONAL_KINDS for each in chunks)


def _declined(reply: Reply, language: str) -> Reply:
    nearest = [source.hit for source in reply.sources if not source.removed][:NEAREST_OFFERED]
    return Reply(
        Answer.Status.ABSTAINED,
        say("unsure" if nearest else "unknown", language),
        sources=reply.sources,
        nearest=nearest,
        author=reply.author,
        first_draft=reply.first_draft,
        filtered=reply.filtered,
        flags=reply.flags,
        threshold=reply.threshold,
    )
