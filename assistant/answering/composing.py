"""From what was gathered to text that may be shown."""

from django.conf import settings

from assistant.answering.phrases import say
from assistant.answering.reply import Draft, Gathered, Reply
from assistant.answering.stopwatch import Stopwatch
from verification.models import Answer
from verification.verifier import factuality, verify

_NEAREST_OFFERED = 3


def compose(gathered: Gathered, watch: Stopwatch) -> Reply:
    with watch.stage("verify"):
        return (gathered.quoted and _check(gathered.quoted, gathered.question)) or decline(gathered)


def _check(draft: Draft, question: str) -> Reply | None:
    texts = [source.text for source in draft.sources]
    verification = verify(draft.text, texts, question, seconds=settings.LASTRO_VERIFY_SECONDS)
    if not verification.is_valid:
        return None
    return Reply(
        Answer.Status.ANSWERED,
        draft.text,
        sources=draft.sources,
        verification=verification,
        confidence=draft.confidence,
        factuality=factuality(verification, [s.hit.relevance for s in draft.sources], draft.confidence),
    )


def decline(gathered: Gathered) -> Reply:
    nearest = [passage.hit for passage in gathered.passages[:_NEAREST_OFFERED]]
    return Reply(Answer.Status.ABSTAINED, say("unknown", gathered.language), nearest=nearest)
