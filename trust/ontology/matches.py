"""Matching each chunk's terms to concepts, by name or alias, and else by meaning."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Count, Min, QuerySet
from pgvector import HalfVector

import inference
from retrieval.models import Chunk
from retrieval.search.semantic import PACKED, unpacked
from retrieval.text.particulars import name_words
from tenancy.viewer import Viewer
from trust.directory import people_of
from trust.models import Concept, Ontology, Term
from trust.ontology.terms import candidates, is_spelled_out
from trust.ontology.vocabulary import Vocabulary, vocabulary_of

# The least cosine of a term with a concept's name and definition. Translations pass; related terms do not.
SAME_MEANING = 0.71
_TOO_CLOSE_TO_TELL = 0.02
_EMBEDDED_AT_ONCE = 64
_MATCHED = (Term.Match.NAME, Term.Match.MEANING)
_DOUBTFUL = (Term.Match.AMBIGUOUS, Term.Match.UNDEFINED)


@dataclass(frozen=True)
class Found:
    text: str
    match: str
    concept_id: int | None = None


def terms_of(chunk: Chunk, vocabulary: Vocabulary, people: Set[str]) -> set[Found]:
    """Finds the chunk's terms and matches them by name or alias only. Each concept counts once."""
    if chunk.keyword_only:
        return set()
    mentions = list(vocabulary.mentions(chunk.text))
    clear = {min(mention.concepts) for mention in mentions if len(mention.concepts) == 1}
    found = {Found(vocabulary.names[pk][0], Term.Match.NAME, pk) for pk in clear}
    rest = list(chunk.text)
    for mention in mentions:
        rest[mention.start : mention.end] = "x" * (mention.end - mention.start)
        if not mention.concepts & clear:
            found.add(Found(chunk.text[mention.start : mention.end][:200], Term.Match.AMBIGUOUS))
    for sentence in chunk.sentences:
        if sentence.kind == "heading":
            continue
        for term in candidates("".join(rest[sentence.start : sentence.end])):
            if term.is_acronym and not is_spelled_out(term.text, f"{chunk.context}\n{chunk.text}"):
                found.add(Found(term.text, Term.Match.UNDEFINED))
            elif not name_words([term.text]) <= people:
                found.add(Found(term.text[:200], Term.Match.UNKNOWN))
    return found


def note_terms(chunks: Sequence[Chunk]) -> set[int]:
    """Stores the terms of chunks of one site, and returns the ids of those whose terms changed."""
    site_id = chunks[0].site_id
    vocabulary, people = vocabulary_of(site_id), name_words(people_of(site_id).values_list("name", flat=True))
    by_name = {chunk.pk: terms_of(chunk, vocabulary, people) for chunk in chunks}
    unknown = {term.text for terms in by_name.values() for term in terms if term.match == Term.Match.UNKNOWN}
    by_meaning = _by_meaning(site_id, sorted(name for name in unknown if not name.isupper()))
    wanted = {pk: {by_meaning.get(term.text, term) for term in terms} for pk, terms in by_name.items()}

    stored: dict[int, set[Found]] = defaultdict(set)
    rows = Term.objects.of_tenant(site_id).filter(chunk__in=wanted)
    for pk, text, match, concept_id in rows.values_list("chunk_id", "text", "match", "concept_id"):
        stored[pk].add(Found(text, match, concept_id))
    changed = Chunk.objects.of_tenant(site_id).filter(
        pk__in=[pk for pk in wanted if wanted[pk] != stored[pk]]
    )
    with transaction.atomic():
        ids = set(changed.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
        rows.filter(chunk__in=ids).delete()
        Term.objects.bulk_create(
            Term(site_id=site_id, chunk_id=pk, text=term.text, match=term.match, concept_id=term.concept_id)
            for pk in ids
            for term in wanted[pk]
        )
    return ids


def term_facts(chunks: Sequence[Chunk]) -> dict[int, dict[str, Any]]:
    site_id = chunks[0].site_id
    if not is_switched_on(site_id):
        return {}
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for pk, match in (
        Term.objects.of_tenant(site_id).filter(chunk__in=chunks).values_list("chunk_id", "match")
    ):
        counts[pk][match] += 1
    return {
        chunk.pk: {
            "ontology_on": True,
            "terms": counts[chunk.pk].total(),
            "matched_terms": sum(counts[chunk.pk][match] for match in _MATCHED),
            "doubtful_terms": sum(counts[chunk.pk][match] for match in _DOUBTFUL),
        }
        for chunk in chunks
    }


def is_switched_on(site_id: int) -> bool:
    return Ontology.unscoped.filter(organization__sites=site_id, switched_on=True).exists()


def commonest_unmatched(viewer: Viewer) -> QuerySet[Term, Any]:
    """The unmatched terms that the viewer may read, commonest first, as `text`, `why` and `chunks`."""
    unmatched = Term.objects.for_viewer(viewer).exclude(match__in=_MATCHED).values("text")
    # One chunk may spell an acronym out and another not, but it is one term to define.
    return unmatched.annotate(why=Min("match"), chunks=Count("chunk_id", distinct=True)).order_by(
        "-chunks", "text"
    )


def embed_concepts(organization_id: int) -> bool:
    """Gives a vector to each defined concept that lacks one, and says whether any did."""
    model, concepts = settings.LASTRO_SIMILARITY_MODEL, Concept.objects.of_tenant(organization_id)
    lacking = list(concepts.exclude(definition="").exclude(vector_model=model).defer("vector"))
    for start in range(0, len(lacking), _EMBEDDED_AT_ONCE):
        batch = lacking[start : start + _EMBEDDED_AT_ONCE]
        with inference.in_background():
            vectors = inference.embed([f"{each.name}: {each.definition}" for each in batch])
        for each, vector in zip(batch, vectors, strict=True):
            unchanged = concepts.filter(pk=each.pk, name=each.name, definition=each.definition)
            unchanged.update(vector=HalfVector(vector), vector_model=model)
    return bool(lacking)


def _by_meaning(site_id: int, names: Collection[str]) -> dict[str, Found]:
    ontology = Ontology.unscoped.filter(organization__sites=site_id, switched_on=True).first()
    if not (names and ontology):
        return {}
    ids, vectors = _definitions(ontology.organization_id, ontology.version)
    if not ids:
        return {}
    with inference.in_background():
        cosines = inference.embed(list(names)) @ vectors.T
    found = {}
    for name, row in zip(names, cosines, strict=True):
        if row.max() >= SAME_MEANING:
            clear = (row > row.max() - _TOO_CLOSE_TO_TELL).sum() == 1
            found[name] = (
                Found(name, Term.Match.MEANING, ids[row.argmax()])
                if clear
                else Found(name, Term.Match.AMBIGUOUS)
            )
    return found


@lru_cache(maxsize=4)
def _definitions(organization_id: int, version: UUID) -> tuple[list[int], np.ndarray]:
    embedded = Concept.objects.of_tenant(organization_id).filter(
        vector_model=settings.LASTRO_SIMILARITY_MODEL
    )
    rows = list(embedded.values_list("pk", PACKED))
    return [pk for pk, _ in rows], np.array([unpacked(vector) for _, vector in rows], dtype=np.float32)
