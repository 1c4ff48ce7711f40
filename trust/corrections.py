"""Corrections: the original stays, with its score capped, and a corrected chunk answers in its place."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from retrieval.audience import reads_whole
from retrieval.chunks import CHUNK_SIZE, whole_piece
from retrieval.index import embed_chunks, index_again, new_chunk, store_chunks
from retrieval.layout import Sentence
from retrieval.masks import MASK
from retrieval.models import Chunk, Document
from retrieval.retired_sentences import retire
from retrieval.spaces import active_space
from retrieval.tables.corrected import store_corrected
from retrieval.text.words import words
from tenancy.audit import audit
from tenancy.viewer import Viewer
from trust import formulas
from trust.correction_targets import Edit, aim, are_rows, subject_of
from trust.feedback import lock_chunk, save_signal
from trust.graph import outbox
from trust.links.ties import linked_ids
from trust.links.upkeep import minding_links, queue_chunks
from trust.models import Correction, Signal, TrustSettings
from trust.ontology.matches import note_terms
from trust.scores import lock_chunks, preview, rescore, score_chunks
from verification.models import Citation
from verification.removed_sources import keep_for_former_readers

LONGEST_CORRECTION = 3 * CHUNK_SIZE
_RETIRED_AS = "corrected"
Status = Correction.Status


class AlreadyDecided(Exception):
    """Someone else decided or changed the correction first. The message is for the user."""


def plan(viewer: Viewer, chunk: Chunk, text: str, quote: str = "") -> Edit:
    """Returns the edit that a correction would make. Raises PermissionDenied or ValidationError."""
    if not reads_whole(viewer, chunk.groups):
        raise PermissionDenied(_("Only someone who may read all of a passage can correct it."))
    edit = aim(chunk, _checked(chunk, text), quote or _last_quoted(viewer, chunk))
    if MASK in edit.text:
        raise ValidationError({"text": _("Leave out the masked part, or nobody could read it any more.")})
    return edit


def correct(viewer: Viewer, chunk: Chunk, text: str, quote: str = "") -> Correction:
    """Saves a correction, which counts against the chunk at once and applies unless it needs approval.

    Raises PermissionDenied or ValidationError, as `plan` does.
    """
    edit = plan(viewer, chunk, text, quote)
    with transaction.atomic():
        original = _lock(chunk)
        save_signal(viewer, original, Signal.Kind.CORRECTION)
        if standing := original.corrections.filter(status=Status.APPLIED, text=edit.text).first():
            score_chunks([original], "correction")
            return standing
        # A person's second thought on a sentence takes the place of their first.
        waiting = original.corrections.filter(user=viewer.user_id, status=Status.PENDING, former_sentences=[])
        correction = next(
            (each for each in waiting if set(each.sentences) & set(edit.sentences)),
            Correction(site_id=original.site_id, original=original, user_id=viewer.user_id),
        )
        vars(correction).update(asdict(edit), created_at=timezone.now())
        correction.save()
        audit(viewer, "correction_proposed", correction)
        if viewer.can_vouch or _open_to_everyone(viewer):
            _decide(viewer, correction, original, Status.APPLIED)
        else:
            score_chunks([original], "correction")
        return correction


@transaction.atomic
def approve(viewer: Viewer, seen: Correction) -> Correction:
    """Applies a pending correction. Raises AlreadyDecided if it was decided or changed since `seen`."""
    correction, original = _take(viewer, seen)
    _decide(viewer, correction, original, Status.APPLIED)
    return correction


@transaction.atomic
def reject(viewer: Viewer, seen: Correction) -> Correction:
    """Rejects a pending correction, so that it no longer counts against the chunk."""
    correction, original = _take(viewer, seen)
    _decide(viewer, correction, original, Status.REJECTED)
    _withdraw_signal(correction)
    score_chunks([original], "correction_rejected")
    return correction


def may_undo(viewer: Viewer, correction: Correction) -> bool:
    is_theirs = viewer.is_staff or viewer.user_id == correction.user_id
    return is_theirs and correction.status in (Status.PENDING, Status.APPLIED)


@transaction.atomic
def undo(viewer: Viewer, seen: Correction) -> None:
    """Restores what the correction replaced, which may be an earlier correction. Raises ValidationError."""
    original = _lock(seen.original)
    correction = Correction.objects.for_viewer(viewer).filter(pk=seen.pk).first()
    if correction and correction.status == Status.UNDONE:
        return
    if not (correction and may_undo(viewer, correction)):
        raise PermissionDenied
    born, correction.corrected = correction.corrected, None
    if born and born.corrections.filter(status__in=[Status.PENDING, Status.APPLIED]).exists():
        raise ValidationError(_("This correction has itself been corrected. Undo that one first."))
    _decide(viewer, correction, original, Status.UNDONE)
    _withdraw_signal(correction)
    touched = _touched(original)
    with minding_links(original.document):
        if born:
            keep_for_former_readers(born.citations.all(), original.document.groups)
            born.delete()
            _bring_back_earlier(original)
        retire_corrected(original.document)
    outbox.document_changed(original.document)
    rescore(original.site_id, touched, "correction_undone")


def _bring_back_earlier(original: Chunk) -> None:
    made = original.corrections.exclude(corrected=None).order_by("-decided_at")
    taken = {number for each in made if each.status == Status.APPLIED for number in each.sentences}
    for earlier in made:
        if earlier.corrected and earlier.status == Status.REPLACED and taken.isdisjoint(earlier.sentences):
            taken.update(earlier.sentences)
            earlier.status = Status.APPLIED
            earlier.save(update_fields=["status"])
            _bring_back_earlier(earlier.corrected)


def _withdraw_signal(correction: Correction) -> None:
    original = correction.original
    theirs = original.corrections.filter(user=correction.user_id)
    if not theirs.filter(status__in=[Status.PENDING, Status.APPLIED]).exists():
        original.signals.filter(user=correction.user_id, kind=Signal.Kind.CORRECTION).delete()


def place_corrected(document: Document, after: int) -> None:
    """Moves corrected chunks to their originals' new places, and numbers their positions from `after`."""
    for position, correction in enumerate(_made(document).order_by("corrected_id"), after):
        original, corrected = correction.original, document.chunks.filter(born_of=correction)
        renamed = [each for each in corrected if each.heading_path != original.heading_path]
        corrected.update(position=position, **_place_of(correction, original))
        if renamed:
            corrected.update(headings=original.headings)
            index_again(list(corrected.all()))


def _drop_lead_ins(document: Document, original: Chunk, numbers: Iterable[int]) -> None:
    """Removes corrected sentences from the lead-ins that a list's later chunks repeat."""
    wrong = original.wording(numbers)
    for chunk in document.chunks.filter(headings__overlap=wrong):
        chunk.headings = [*chunk.heading_path, *(each for each in chunk.lead_ins if each not in wrong)]
        chunk.save(update_fields=["headings"])


def retire_corrected(document: Document) -> None:
    """Takes each corrected sentence out of answers, in every chunk that has it, and puts the others back."""
    retired: dict[int, set[int]] = defaultdict(set)
    made = list(_made(document).select_related("original", "corrected").order_by("corrected_id"))
    born = {correction.corrected.pk for correction in made if correction.corrected}
    for correction in made:
        original = correction.original
        retired[original.pk].update(correction.sentences)
        if correction.corrected:
            store_corrected(correction.corrected, original, correction.sentences)
        if correction.corrected and correction.status == Status.REPLACED:
            retired[correction.corrected.pk].update(range(len(correction.corrected.sentences)))
        if original.pk not in born:
            _drop_lead_ins(document, original, correction.sentences if correction.lowers_original else [])
            places = {original.start + original.sentences[number].start for number in correction.sentences}
            for twin in _overlapping(original).exclude(pk__in=born):
                shared = (n for n, each in enumerate(twin.sentences) if twin.start + each.start in places)
                retired[twin.pk].update(shared)
    affected = Q(pk__in=list(retired)) | Q(retired_sentences__has_key=_RETIRED_AS)
    for chunk in document.chunks.filter(affected).order_by("pk"):
        if retired[chunk.pk] != set(chunk.retired_sentences.get(_RETIRED_AS, [])):
            retire(chunk, _RETIRED_AS, retired[chunk.pk])


def _checked(chunk: Chunk, text: str) -> str:
    if len(text) > LONGEST_CORRECTION:
        raise ValidationError({"text": _("A correction has at most %d characters.") % LONGEST_CORRECTION})
    if not words(text):
        raise ValidationError({"text": _("Write what the passage should say.")})
    text = whole_piece(text, chunk.language).text
    if text.split() == chunk.text.split():
        raise ValidationError({"text": _("The text is unchanged. Write what the passage should say.")})
    return text


def _last_quoted(viewer: Viewer, chunk: Chunk) -> str:
    theirs = chunk.citations.filter(answer__user=viewer.user_id, use=Citation.Use.CITED)
    return theirs.order_by("-pk").values_list("quote", flat=True).first() or ""


def _open_to_everyone(viewer: Viewer) -> bool:
    return TrustSettings.objects.for_viewer(viewer).filter(open_corrections=True).exists()


def _lock(chunk: Chunk) -> Chunk:
    """Locks the document first, as a new version or a deletion does, then each chunk that may change."""
    Document.objects.of_tenant(chunk.site_id).filter(pk=chunk.document_id).select_for_update().exists()
    touched = _touched(chunk)
    lock_chunks(chunk.site_id, touched | linked_ids(chunk.site_id, touched))
    return lock_chunk(chunk)


def _touched(chunk: Chunk) -> set[int]:
    born = _made(chunk.document).values_list("corrected", flat=True)
    return {chunk.pk, *born, *_overlapping(chunk).values_list("pk", flat=True)}


def _take(viewer: Viewer, seen: Correction) -> tuple[Correction, Chunk]:
    if not viewer.is_staff:
        raise PermissionDenied
    original = _lock(seen.original)
    correction = Correction.objects.for_viewer(viewer).filter(pk=seen.pk).first()
    if correction is None:
        raise PermissionDenied
    if correction.status != Status.PENDING:
        raise AlreadyDecided(_("Someone decided this correction first. Nothing was saved."))
    if (correction.text, correction.sentences) != (seen.text, seen.sentences):
        raise AlreadyDecided(_("Its author changed this correction. Read it again, then decide."))
    return correction, original


def apply(correction: Correction, original: Chunk) -> None:
    """Stores the corrected chunk and retires what it replaces. Call it with the document locked."""
    corrected = _corrected_chunk(correction, original)
    store_chunks([corrected], embed_chunks([corrected], active_space()))
    note_terms([corrected])
    replaced = list(_replace_earlier(original, set(correction.sentences)))
    correction.status, correction.corrected, correction.offset = Status.APPLIED, corrected, 0
    correction.former_sentences, correction.former_groups = [], []
    correction.save()
    retire_corrected(original.document)
    correction.offset = formulas.CORRECTED_START - preview(corrected).value
    correction.save(update_fields=["offset"])
    score_chunks([corrected], "corrected")
    rescore(original.site_id, [original.pk, *replaced], "correction")
    queue_chunks(original.site_id, [corrected.pk])
    rescore(original.site_id, linked_ids(original.site_id, _touched(original)), "linked_source_changed")


def _corrected_chunk(correction: Correction, original: Chunk) -> Chunk:
    document = original.document
    position = document.chunks.aggregate(last=Max("position"))["last"] + 1
    piece = whole_piece(correction.text, original.language)
    if are_rows(original, correction.sentences):
        rows = [Sentence(*line.span(), "row") for line in re.finditer(r".+", piece.text)]
        piece = replace(piece, sentences=rows)
    chunk = new_chunk(document, position, piece)
    vars(chunk).update(_place_of(correction, original), headings=original.headings)
    chunk.subject = subject_of(original, correction.text, correction.sentences)
    chunk.published = True
    return chunk


def _place_of(correction: Correction, original: Chunk) -> dict[str, Any]:
    location = original.location | original.sentences[correction.sentences[0]].location
    return {"start": original.start, "end": original.end, "location": location}


def _replace_earlier(original: Chunk, sentences: set[int] | None) -> Iterator[int]:
    """Marks earlier corrections of these sentences (None for all) as replaced, and yields their chunk ids."""
    for earlier in original.corrections.filter(status=Status.APPLIED).select_related("corrected"):
        if earlier.corrected and (sentences is None or sentences.intersection(earlier.sentences)):
            earlier.status = Status.REPLACED
            earlier.save(update_fields=["status"])
            yield earlier.corrected.pk
            yield from _replace_earlier(earlier.corrected, None)


def _decide(viewer: Viewer, correction: Correction, original: Chunk, status: Correction.Status) -> None:
    correction.decided_by_id, correction.decided_at = viewer.user_id, timezone.now()
    correction.owes_notice = status != Status.APPLIED and viewer.user_id != correction.user_id
    if status == Status.APPLIED:
        apply(correction, original)
    else:
        correction.status = status
        correction.save()
    audit(viewer, f"correction_{status}", correction)


def _made(document: Document) -> QuerySet[Correction]:
    return Correction.objects.of_tenant(document.site_id).filter(corrected__document=document)


def _overlapping(chunk: Chunk) -> QuerySet[Chunk]:
    return chunk.document.chunks.filter(published=True, start__lt=chunk.end, end__gt=chunk.start)
