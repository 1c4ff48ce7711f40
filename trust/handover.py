"""Carrying corrections, feedback and settled conflicts from one version of a document to the next."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from django.db.models import QuerySet

from retrieval.audience import all_may_read
from retrieval.models import Chunk, Document
from retrieval.text.words import content_words, words
from trust import shelf
from trust.corrections import apply
from trust.models import Correction
from verification.removed_sources import keep_for_former_readers

Status = Correction.Status
_COMPARED_CLOSELY = 20  # sentences
_WORDS_AROUND_A_VALUE = 1  # new words that a correction may have, as in "It rose to $20", and add nothing
_SAME_SECTION = 0.3  # added to the share of words that two sentences have in common


@dataclass(frozen=True)
class _Place:
    chunk: Chunk
    numbers: list[int]

    @property
    def offset(self) -> int:
        """The offset in the document. Chunks overlap, so places in two chunks may have the same one."""
        return self.chunk.start + self.chunk.sentences[self.numbers[0]].start


class _Version:
    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.having: dict[str, list[Chunk]] = defaultdict(list)
        for chunk in chunks:
            for text in dict.fromkeys(_said(chunk)):
                self.having[text].append(chunk)

    def places(self, sentences: list[str]) -> list[_Place]:
        found = {}
        for chunk in self.having.get(sentences[0], []):
            said = _said(chunk)
            for start in (number for number, text in enumerate(said) if text == sentences[0]):
                rest = iter(range(start, len(said)))
                numbers = [next((n for n in rest if said[n] == text), -1) for text in sentences]
                if -1 not in numbers:
                    found[_Place(chunk, numbers).offset] = _Place(chunk, numbers)
        return list(found.values())

    def nearest(self, sentence: str, headings: list[str]) -> _Place | None:
        """Finds the most similar sentence, where staff are shown a correction whose own sentence is gone."""
        wanted = sentence.casefold().split()
        likely = sorted(self.having, key=lambda text: -len(set(text.casefold().split()).intersection(wanted)))
        likeness = {
            (text, n): SequenceMatcher(None, wanted, text.casefold().split()).ratio()
            + _SAME_SECTION * (place.chunk.heading_path == headings)
            for text in likely[:_COMPARED_CLOSELY]
            for n, place in enumerate(self.places([text]))
        }
        if not likeness:
            return None
        text, n = max(likeness, key=likeness.__getitem__)
        return self.places([text])[n]


def hand_over(
    document: Document, kept: set[int], added: QuerySet[Chunk], former_groups: list[str], opens: bool
) -> set[int]:
    """Moves corrections to the new version, and returns the ids of the former chunks that stay.

    Call it before the former chunks are deleted. `opens` says whether the version has new readers.
    """
    former = document.chunks.filter(published=True)
    leaving = list(corrections_of(document).filter(original__born_of=None).exclude(original__in=kept))
    if leaving:
        before, now = _Version(former.filter(born_of=None)), _Version([*former.filter(pk__in=kept), *added])
        for correction in leaving:
            _move(correction, before, now, former_groups)
    if opens:
        _hold_back_new_matter(document, former_groups)
    new = set(added.values_list("pk", flat=True))
    staying = kept | new
    made = corrections_of(document).exclude(corrected=None).order_by("corrected_id")
    for original, corrected in made.values_list("original", "corrected"):
        if original in staying:
            staying.add(corrected)
    shelf.put_away(document, former.exclude(pk__in=staying))
    return staying - new


def take_back(document: Document) -> set[int]:
    """Restores the decisions on statements that a newly published version has brought back.

    Returns the ids of the chunks to score again.
    """
    unsettled = corrections_of(document).filter(status__in=[Status.PENDING, Status.ADOPTED])
    open_questions = list(unsettled.exclude(former_sentences=[]).order_by("decided_at", "pk"))
    version = _Version(document.chunks.filter(born_of=None) if open_questions else [])
    for correction in open_questions:
        places = version.places(correction.former_sentences)
        places = [each for each in places if correction.former_headings in (None, each.chunk.heading_path)]
        if len(places) == 1:
            correction.original, correction.sentences = places[0].chunk, places[0].numbers
            correction.status = Status.PENDING
            opens = not all_may_read(document.groups, correction.former_groups)
            is_held = opens and _says_more([correction], correction.former_sentences)
            correction.former_sentences = []
            correction.former_groups = correction.former_groups if is_held else []
            correction.save()
            if correction.decided_at and not is_held:
                apply(correction, correction.original)
    return shelf.bring_back(document) | set(corrections_of(document).values_list("original", flat=True))


def _hold_back_new_matter(document: Document, former_groups: list[str]) -> None:
    """Sends corrections that add content back to staff, since whoever redacted the file never saw them."""
    for correction in corrections_of(document).filter(original__born_of=None, former_sentences=[]):
        original, born = correction.original, correction.corrected
        chain = _flattened(correction)
        rows = corrections_of(document).filter(pk__in=[each.pk for each in chain])
        if not _says_more(chain, original.wording(correction.sentences)):
            rows.update(former_groups=[])
            continue
        for each in chain if born else ():
            _ask_staff(each, _Place(original, correction.sentences))
        keep_for_former_readers(rows, former_groups)


def _says_more(corrections: list[Correction], sentences: list[str]) -> bool:
    added = {word for each in corrections for word in content_words(each.text, each.original.language)}
    return sum(map(str.isalpha, added - set(words(" ".join(sentences))))) > _WORDS_AROUND_A_VALUE


def _move(correction: Correction, before: _Version, now: _Version, former_groups: list[str]) -> None:
    said = _said(correction.original)
    wrong = correction.former_sentences or [said[number] for number in correction.sentences]
    place = (
        None
        if correction.former_sentences
        else _same_place(correction, before.places(wrong), now.places(wrong))
    )
    if place:
        correction.original, correction.sentences = place.chunk, place.numbers
        correction.save(update_fields=["original", "sentences"])
    elif place := now.nearest(wrong[0], correction.original.heading_path):
        headings = correction.former_headings
        if not correction.former_sentences:
            headings = correction.original.heading_path if len(before.places(wrong)) > 1 else None
        for each in _flattened(correction):
            each.former_sentences, each.former_headings = wrong, headings
            _ask_staff(each, place)
            keep_for_former_readers(Correction.unscoped.filter(pk=each.pk), former_groups)


def _same_place(correction: Correction, before: list[_Place], now: list[_Place]) -> _Place | None:
    """Finds the sentences in the new version. Repeats are told apart by headings, then by their order."""
    if len(before) <= 1 and len(now) == 1:
        return now[0]
    own = _Place(correction.original, correction.sentences)
    if under := [each for each in now if each.chunk.heading_path == own.chunk.heading_path]:
        before, now = [each for each in before if each.chunk.heading_path == own.chunk.heading_path], under
    if len(before) != len(now):
        return None
    return now[sum(each.offset < own.offset for each in before)] if now else None


def _flattened(correction: Correction) -> list[Correction]:
    """Returns the correction and the later corrections of its text, each reworded to stand alone."""
    chain = [correction]
    if born := correction.corrected:
        for later in born.corrections.select_related("corrected"):
            start, end = born.sentences[later.sentences[0]].start, born.sentences[later.sentences[-1]].end
            if later.status == Status.APPLIED:
                correction.status = Status.REPLACED
            for each in _flattened(later):
                each.text = born.text[:start] + each.text + born.text[end:]
                chain.append(each)
    return chain


def _ask_staff(correction: Correction, place: _Place) -> None:
    correction.original, correction.sentences, correction.corrected = place.chunk, place.numbers, None
    if correction.status in (Status.APPLIED, Status.PENDING, Status.ADOPTED):
        is_adopted = " ".join(correction.text.split()) in " ".join(_said(place.chunk))
        correction.status = Status.ADOPTED if is_adopted else Status.PENDING
    correction.save()


def corrections_of(document: Document) -> QuerySet[Correction]:
    rows = Correction.objects.of_tenant(document.site_id).filter(original__document=document.pk)
    return rows.select_related("original", "corrected")


def _said(chunk: Chunk) -> list[str]:
    return [" ".join(text.split()) for text in chunk.wording(range(len(chunk.sentences)))]
