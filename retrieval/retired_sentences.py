"""Taking single sentences out of answers, while the rest of their chunk still answers."""

from collections.abc import Iterable, Mapping

from django.db import transaction

from retrieval.models import Chunk
from tenancy.batches import save_fields


def retire(chunk: Chunk, reason: str, numbers: Iterable[int]) -> None:
    """Sets which sentences are retired for `reason`. Empty `numbers` clears it; other reasons are kept."""
    retire_each(chunk.site_id, reason, {chunk: numbers})


@transaction.atomic
def retire_each(site_id: int, reason: str, numbers: Mapping[Chunk, Iterable[int]]) -> None:
    rows = Chunk.objects.of_tenant(site_id).filter(pk__in=[chunk.pk for chunk in numbers]).order_by("pk")
    stored = dict(rows.select_for_update(no_key=True).values_list("pk", "retired_sentences"))
    present = [chunk for chunk in numbers if chunk.pk in stored]
    for chunk in present:
        reasons = stored[chunk.pk] | {reason: sorted(set(numbers[chunk]))}
        chunk.retired_sentences = {name: retired for name, retired in reasons.items() if retired}
    save_fields(present, ["retired_sentences"])
