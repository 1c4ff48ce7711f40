"""Text that a message quotes or forwards has neither the authority nor the date of whoever passed it on."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from retrieval.models import Chunk

# With no date it counts as old, or it would be fresher than its original.
_UNKNOWN_AGE_DAYS = 3650


def quoted_facts(chunks: Sequence[Chunk]) -> dict[int, dict[str, Any]]:
    """The name above a quotation is only typed text, so it earns no role either."""
    now = timezone.now()
    return {
        chunk.pk: {
            "source_type": "colleague_email",
            "channel": "email",
            "author_role": "",
            "own_date": chunk.written_at is not None,
            "age_days": (now - chunk.written_at).total_seconds() / 86400
            if chunk.written_at
            else _UNKNOWN_AGE_DAYS,
        }
        for chunk in chunks
        if chunk.is_quoted
    }
