"""Text that a message quotes or forwards has neither the authority nor the date of whoever passed it on."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from retrieval.models import Chunk

# A quotation with no date counts as old, or it would be fresher than its original.
_UNKNOWN_AGE_DAYS = 3650


def quoted_facts(chunks: Sequence[Chunk]) -> dict[int, dict[str, Any]]:
    """Scores quoted chunks as a colleague's email with no role, since the name above them is only typed."""
    origin = {"source_type": "colleague_email", "channel": "email", "author_role": ""}
    return {chunk.pk: origin | _age(chunk) for chunk in chunks if chunk.is_quoted}


def _age(chunk: Chunk) -> dict[str, Any]:
    if "date" not in chunk.location:
        return {"own_date": False, "age_days": _UNKNOWN_AGE_DAYS}
    passed_on = (chunk.document.published_at or chunk.document.uploaded_at).date()
    written = min(date.fromisoformat(chunk.location["date"]), passed_on)
    return {"own_date": True, "age_days": (date.today() - written).days}
