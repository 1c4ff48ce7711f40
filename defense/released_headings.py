"""Writing a released heading or lead-in back above the chunks in which a mark took its place."""

from collections.abc import Iterator
from itertools import takewhile

from defense.models import QuarantinedPassage
from defense.quarantine import MARK
from retrieval.index import index_again
from retrieval.model_change import complete_vectors
from retrieval.models import Chunk


def restore_headings(passage: QuarantinedPassage) -> list[Chunk]:
    """Returns the chunks that changed. Call it after `put_back`."""
    of_site, finding = Chunk.objects.of_tenant(passage.site_id).select_related("document"), passage.finding
    chunk = of_site.get(pk=passage.chunk_id)
    onward = of_site.filter(document=chunk.document_id, position__gte=chunk.position, born_of=None)
    marked = onward.filter(published=chunk.published, headings__contains=[MARK])
    changed: dict[int, Chunk] = {}
    for number, sentence in enumerate(chunk.sentences):
        if finding.start <= sentence.start < finding.end:
            (text,) = chunk.wording([number])
            for each, place in _places(chunk, number, [changed.get(c.pk, c) for c in marked]):
                path = len(each.heading_path)
                each.headings[place] = text
                each.location |= {"heading": " > ".join(each.headings[:path])} if path else {}
                changed[each.pk] = each
    if changed:
        Chunk.unscoped.bulk_update(changed.values(), ["headings", "location"])
        index_again(list(changed.values()))
        complete_vectors(of_site.filter(pk__in=changed))
    return list(changed.values())


def _places(chunk: Chunk, number: int, marked: list[Chunk]) -> Iterator[tuple[Chunk, int]]:
    """Yields each chunk that stands under this sentence, with the sentence's place among its headings."""
    is_heading = number < _opening_headings(chunk)
    # The headings that open a chunk are the last of its path. A lead-in comes after the path.
    place = len(chunk.heading_path) - (_opening_headings(chunk) - number if is_heading else 0)
    position = chunk.position
    for each in (each for each in marked if is_heading or each != chunk):
        opens_its_own = each != chunk and len(each.heading_path) - _opening_headings(each) <= place
        is_under = each.position <= position + 1 and each.headings[place : place + 1] == [MARK]
        if not is_under or (opens_its_own if is_heading else _opening_headings(each)):
            return
        position = each.position
        yield each, place


def _opening_headings(chunk: Chunk) -> int:
    opening = takewhile(lambda sentence: sentence.kind == "heading", chunk.sentences)
    return min(len(list(opening)), len(chunk.heading_path))
