"""Taking passages that instruct the assistant out of their chunks, and putting a false alarm back.

A passage gives way to a mark of the same length before its chunk is stored. No index, prompt or link ever
sees it, and every offset and sentence number holds.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.conf import settings

import inference
from defense.adversarial.disguises import unmask
from defense.adversarial.kinds import Kind
from defense.adversarial.planted import find_in_sentences, plainly_instructs
from defense.findings import Finding
from defense.models import Direction, QuarantinedPassage
from defense.records import excused_kinds, record_findings
from retrieval.index import embed_chunks, index_again
from retrieval.model_change import complete_vectors
from retrieval.models import Chunk, Embedding
from retrieval.retired_sentences import retire
from retrieval.spaces import active_space

MARK = "[…]"
_RETIRED_AS = "quarantine"
_CELL = re.compile(r"; |\n")


@dataclass(frozen=True)
class Withheld:
    chunk: Chunk
    finding: Finding
    text: str


def take_out(chunks: Sequence[Chunk], embeddings: list[Embedding]) -> tuple[list[Embedding], list[Withheld]]:
    """Takes planted instructions out of unsaved chunks. Returns the updated vectors and the passages."""
    vectors = _sentence_vectors(chunks, embeddings)
    withheld: list[Withheld] = []
    changed = []
    for chunk in chunks:
        if chunk.keyword_only and not _may_instruct(chunk):
            taken = []
        elif chunk.keyword_only:
            taken = _take_passages(chunk, list(inference.embed(chunk.searched_sentences)))
        else:
            taken = _take_passages(chunk, vectors[chunk.position])
        withheld += taken
        if _hide_headings(chunk, [line for each in withheld for line in each.text.splitlines()]) or taken:
            changed.append(chunk)
    if not changed:
        return embeddings, []
    stale = {chunk.position for chunk in changed}
    kept = [each for each in embeddings if each.chunk.position not in stale]
    return kept + embed_chunks(changed, active_space()), withheld


def quarantine(withheld: Sequence[Withheld]) -> None:
    """Records the withheld passages. Call it in the transaction that stores the chunks."""
    for each in withheld:
        site_id = each.chunk.site_id
        [finding] = record_findings(site_id, Direction.DOCUMENT, each.text, [each.finding])
        QuarantinedPassage.objects.create(site_id=site_id, finding=finding, chunk=each.chunk, text=each.text)


def put_back(passage: QuarantinedPassage) -> Chunk:
    """Restores a passage to its chunk and indexes it again. Call it with the chunk locked."""
    row, finding = Chunk.objects.of_tenant(passage.site_id).filter(pk=passage.chunk_id), passage.finding
    chunk = row.select_related("document").get()
    chunk.text = chunk.text[: finding.start] + passage.text + chunk.text[finding.end :]
    chunk.save(update_fields=["text"])
    still_out = set(chunk.retired_sentences.get(_RETIRED_AS, [])) - _covered(
        chunk, finding.start, finding.end
    )
    retire(chunk, _RETIRED_AS, still_out)
    index_again([chunk])
    complete_vectors(row)
    return chunk


def _sentence_vectors(chunks: Sequence[Chunk], embeddings: list[Embedding]) -> dict[int, list[np.ndarray]]:
    """Returns sentence vectors by chunk position, reusing search's if it has the classifier's model."""
    model = settings.LASTRO_SIMILARITY_MODEL
    if embeddings and embeddings[0].space.model != model:
        embedded = (chunk for chunk in chunks if not chunk.keyword_only)
        return {chunk.position: list(inference.embed(chunk.searched_sentences, model)) for chunk in embedded}
    vectors = defaultdict(list)
    for each in embeddings:
        if each.sentence != Embedding.WHOLE:
            vectors[each.chunk.position].append(each.vector.to_numpy())
    return vectors


def _may_instruct(chunk: Chunk) -> bool:
    """A chunk with no vectors has no new prose, so the wording of its short texts decides."""
    return any(map(_text_instructs, set(_CELL.split(re.sub(r"\d+", "0", chunk.text)))))


@lru_cache(maxsize=10_000)
def _text_instructs(text: str) -> bool:
    return any(map(plainly_instructs, [text, *(each.text for each in unmask(text))]))


def _take_passages(chunk: Chunk, vectors: Sequence[np.ndarray]) -> list[Withheld]:
    taken = []
    spans = [(sentence.start, sentence.end) for sentence in chunk.sentences]
    for finding in find_in_sentences(chunk.text, spans, vectors):
        start, end = finding.start, finding.end
        if _is_excused(chunk, text := chunk.text[start:end]):
            continue
        numbers = _covered(chunk, start, end)
        for first, last in (spans[number] for number in numbers):
            chunk.text = chunk.text[:first] + MARK.ljust(last - first)[: last - first] + chunk.text[last:]
        chunk.retired_sentences.setdefault(_RETIRED_AS, []).extend(sorted(numbers))
        taken.append(Withheld(chunk, finding, text))
    return taken


def _hide_headings(chunk: Chunk, withheld: Sequence[str]) -> bool:
    """Replaces withheld or instructing headings and lead-ins with `MARK`. Returns whether any changed."""
    path = len(chunk.heading_path)
    withheld = [*withheld, *(each for each in chunk.lead_ins if any(each in line for line in withheld))]
    shown = [
        MARK if each in withheld or (plainly_instructs(each) and not _is_excused(chunk, each)) else each
        for each in chunk.headings
    ]
    if shown == chunk.headings:
        return False
    chunk.headings = shown
    chunk.location = chunk.location | ({"heading": " > ".join(shown[:path])} if path else {})
    return True


def _is_excused(chunk: Chunk, text: str) -> bool:
    return Kind.PROMPT_INJECTION in excused_kinds(chunk.site_id, Direction.DOCUMENT, text)


def _covered(chunk: Chunk, start: int, end: int) -> set[int]:
    return {number for number, sentence in enumerate(chunk.sentences) if start <= sentence.start < end}
