"""A language model's vote on a claim."""

from functools import cache

from django.conf import settings

import inference
from assistant.answer.drafts import prompts
from verification.verifier import Judge


def configured_judge() -> Judge | None:
    """Returns a judge for one answer, or None if none is set. It caches votes, so a redraft reuses them."""
    return cache(_vote) if settings.LASTRO_JUDGE_MODELS else None


def _vote(claim: str, evidence: str) -> bool | None:
    messages = prompts.judge(claim, evidence)
    try:
        reply = inference.complete(messages, models=settings.LASTRO_JUDGE_MODELS, as_json=True)
    except inference.LanguageModelError:
        return None
    if isinstance(vote := reply.data.get("supported"), bool):
        return vote
    return {"true": True, "yes": True, "false": False, "no": False}.get(reply.text.strip(" .").lower())
