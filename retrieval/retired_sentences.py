"""Taking single sentences out of answers, while the rest of their chunk still answers."""

from collections.abc import Iterable

from django.db import transaction

from retrieval.models import Chunk


@transaction.atomic
def retire(chunk: Chunk, reason: str, numbers: Iterable[int]) -> None:
    """Sets which sentences are retired for `reason`. Empty `numbers` clears it; other reasons are kept."""
    row = Chunk.objects.of_tenant(chunk.site_id).filter(pk=chunk.pk)
    for stored in row.select_for_update(no_key=True).values_list("retired_sentences", flat=True):
        reasons = stored | {reason: sorted(set(numbers))}
        chunk.retired_sentences = {name: retired for name, retired in reasons.items() if retired}
        row.update(retired_sentences=chunk.retired_sentences)
