"""Finding new passages that answer an official answer's question in another way.

Links catch a statement that is repeated with a change. A memo seldom repeats what it changes, so this asks
whether a passage answers the question, and whether it bears the answer out.
"""

from collections.abc import Collection, Iterator
from datetime import timedelta

import numpy as np
from django.conf import settings

import inference
from assistant.documents.official import embed_wordings, take_back
from assistant.models import OfficialAnswer, OfficialWording
from inference.protocol import MOST_SENTENCES_READ
from retrieval.audience import all_may_read
from retrieval.index import in_context, vectors_of
from retrieval.models import PROVISIONAL_KINDS, Chunk, Document, Embedding
from retrieval.readers.base import QUOTED
from retrieval.search.semantic import PACKED, unpacked

# A document that arrives later is new to whoever verified the answer, unless it is plainly history.
HISTORY_AFTER = timedelta(days=365)
_LEAST_COSINE, _ANSWERS_A_PASSAGE = 0.68, 3
_ANSWERS_IT, _BEARS_OUT, _CONTRADICTS = 0.2, 0.35, 0.5  # probabilities


def return_rivalled(site_id: int, chunk_ids: Collection[int]) -> None:
    """Returns to their owners the answers that these chunks tell against. Raises InferenceError."""
    wordings = OfficialWording.objects.of_tenant(site_id).filter(official__returned_for="")
    if not wordings.exists():
        return
    chunks = Chunk.objects.of_tenant(site_id).filter(pk__in=chunk_ids, document__is_official_answer=False)
    current = [each for each in chunks.select_related("document") if _is_current(each)]
    if not current:
        return
    embed_wordings(wordings)
    for official, chunk in _near(
        list(wordings.exclude(vector=None).select_related("official__document")), current
    ):
        if (
            _is_news(official, chunk)
            and not _repeats(chunk.document, official)
            and _tells_against(official, chunk)
        ):
            take_back({official: OfficialAnswer.Return.CONTRADICTED}, rival=chunk.document)


def _is_current(chunk: Chunk) -> bool:
    return not (chunk.is_quoted or chunk.keyword_only or chunk.document.kind in PROVISIONAL_KINDS)


def _near(wordings: list[OfficialWording], chunks: list[Chunk]) -> Iterator[tuple[OfficialAnswer, Chunk]]:
    questions = np.array([each.vector for each in wordings])
    for chunk, vectors in zip(chunks, _vectors(chunks), strict=True):
        cosines = (questions @ vectors.T).max(axis=1) if wordings else np.zeros(0)
        nearest = (wordings[n].official for n in np.argsort(-cosines) if cosines[n] >= _LEAST_COSINE)
        yield from ((official, chunk) for official in list(dict.fromkeys(nearest))[:_ANSWERS_A_PASSAGE])


def _vectors(chunks: list[Chunk]) -> list[np.ndarray]:
    """Search's own, if it uses the model that the wordings were embedded with."""
    model, stored = settings.LASTRO_SIMILARITY_MODEL, {each.pk: list[np.ndarray]() for each in chunks}
    rows = Embedding.unscoped.filter(chunk__in=chunks, space__model=model)
    for pk, packed in rows.annotate(packed=PACKED).values_list("chunk", "packed"):
        stored[pk].append(unpacked(packed))
    return [np.array(each) for each in stored.values()] if all(stored.values()) else vectors_of(chunks, model)


def _is_news(official: OfficialAnswer, chunk: Chunk) -> bool:
    document, verified = chunk.document, official.verified_at
    is_history = document.published_at and document.published_at < verified - HISTORY_AFTER
    is_open = all_may_read(official.document.groups, chunk.groups)
    return document.uploaded_at > verified and not is_history and is_open


def _repeats(document: Document, official: OfficialAnswer) -> bool:
    """Whether it has the whole answer word for word, as a copy of its source does. One passage may not."""
    theirs = document.chunks.filter(published=True).exclude(extraction__method=QUOTED.method)
    ours = official.document.chunks.filter(published=True, born_of=None)
    sentences = (text for chunk in ours for text in chunk.wording(range(len(chunk.sentences))))
    return all(theirs.filter(text__contains=text).exists() for text in sentences)


def _tells_against(official: OfficialAnswer, chunk: Chunk) -> bool:
    prose = (n for n, each in enumerate(chunk.sentences) if each.kind != "heading" and n not in chunk.retired)
    if not (sentences := chunk.wording(prose)[:MOST_SENTENCES_READ]):
        return False
    (reading,) = inference.read([(official.question, chunk.context, *sentences)])
    answering = sentences[int(np.argmax(reading.sentences))]
    if inference.speaks_to(answering, official.question) < _ANSWERS_IT:
        return False
    (checked,) = inference.check([(in_context(chunk), official.text)])
    if checked.entailment >= _BEARS_OUT:
        return False
    said = f"{official.question} {official.text}"
    opinions = [checked, *inference.entail([(in_context(chunk), said), (said, answering)])]
    return max(each.contradiction for each in opinions) >= _CONTRADICTS
