"""Telling the asker what the personal data policy kept out of an answer."""

from assistant.answer.types.phrases import say
from assistant.answer.types.reply import Reply
from defense.policy import Handling
from retrieval.masks import MASK
from verification.models import Answer


def withhold(reply: Reply, language: str) -> Reply:
    """Refuses the reply or adds a note if it rests on personal data, which is already masked in its text."""
    handlings = _handlings_in_evidence(reply)
    if Handling.BLOCK in handlings:
        text = say("personal_data_blocked", language)
        return Reply(Answer.Status.REFUSED, text, sources=reply.sources, author=reply.author)
    if handlings:
        reply.notes.append(say("personal_data_masked", language))
    return reply


def _handlings_in_evidence(reply: Reply) -> set[str]:
    claims = reply.verification.claims if reply.verification else ()
    handlings: set[str] = set()
    for claim, evidence in ((c, each) for c in claims if MASK in c.text for each in c.evidence):
        chunk = reply.sources[evidence.source].hit.chunk
        at = chunk.text.find(evidence.text)
        since, until = (at, at + len(evidence.text)) if at >= 0 else (0, len(chunk.text))
        found = {handling for start, end, handling in chunk.withheld if start < until and since < end}
        # A value in a sentence that is only context is masked, and no reason to refuse the answer.
        handlings |= found if claim.layout.get("key", True) or not found else {Handling.MASK}
    return handlings
