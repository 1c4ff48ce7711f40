"""Corrections as people send them: typed beside a passage, or as a reviewer's edit of an answer."""

import re
from difflib import SequenceMatcher

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from defense.adversarial.planted import plainly_instructs
from defense.policy import rules_for
from retrieval.models import Chunk
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import words
from tenancy.viewer import Viewer
from trust.correction_targets import Edit
from trust.corrections import LONGEST_CORRECTION, correct
from trust.models import Correction
from verification.models import Review
from verification.review.decisions import MARK

MARKS = re.compile(r"(?: ?\[[0-9]{1,3}\])+")


def correct_passage(viewer: Viewer, chunk: Chunk, text: str, quote: str = "") -> Correction:
    """Corrects a passage. Raises ValidationError for instructions, as corrections skip ingest screening."""
    if plainly_instructs(text[:LONGEST_CORRECTION]):
        raise ValidationError({"text": _("A correction states a fact. This one gives the assistant orders.")})
    return correct(viewer, chunk, text, quote)


def previewed(chunk: Chunk, edit: Edit) -> list[tuple[str, str]]:
    """The passage as it would read, in pieces that are each `same`, `del` or `ins`."""
    before = after = ""
    for number, sentence in enumerate(chunk.sentences):
        following = chunk.sentences[number + 1].start if number + 1 < len(chunk.sentences) else None
        said, gap = chunk.text[sentence.start : sentence.end], chunk.text[sentence.end : following]
        before += "" if number in chunk.retired else said + gap
        if number == edit.sentences[-1]:
            after += edit.text + gap
        elif number not in (*edit.sentences, *chunk.retired):
            after += said + gap
    old, new = (re.findall(r"\S+|\s+", text) for text in (before, after))
    pieces = []
    for change, old_start, old_end, start, end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        gone, come = "".join(old[old_start:old_end]), "".join(new[start:end])
        pieces += [("same", come)] if change == "equal" else [("del", gone), ("ins", come)]
    return [piece for piece in pieces if piece[1]]


def tell_outcomes(viewer: Viewer) -> list[str]:
    """Returns a notice for each of the viewer's corrections that staff rejected or undid, once only."""
    untold = Correction.objects.of_tenant(viewer.site_id).filter(user=viewer.user_id, owes_notice=True)
    if not (corrections := list(untold)):
        return []
    readable, mask = set(Correction.objects.for_viewer(viewer).filter(pk__in=untold)), rules_for(viewer).mask
    untold.filter(pk__in=[each.pk for each in corrections]).update(owes_notice=False)
    return [
        _("Your correction “%(text)s” was %(status)s by staff.")
        % {"text": mask(str(each)) if each in readable else "…", "status": each.get_status_display()}
        for each in corrections
    ]


def save_edit_as_corrections(viewer: Viewer, review: Review) -> list[Correction]:
    """Saves a reviewer's edit as corrections, in the decision's transaction. Raises ValidationError."""
    corrections = []
    for n, sentences in _sentences_by_source(review).items():
        citation = review.answer.citations.get(n=n)
        chunk = Chunk.objects.for_viewer(viewer).filter(pk=citation.chunk_id or 0).first()
        if chunk is None:
            raise ValidationError(
                _("Source [%d] is no longer in the documents, so it can't be corrected.") % n
            )
        said = " ".join(words(f"{chunk.context} {chunk.text}"))
        if new := [each for each in sentences if f" {' '.join(words(each))} " not in f" {said} "]:
            corrections.append(correct(viewer, chunk, " ".join(new), citation.quote))
    if not corrections:
        raise ValidationError(_("The sources already say this, so there is nothing to correct in them."))
    return corrections


def _sentences_by_source(review: Review) -> dict[int, list[str]]:
    """Groups the edited sentences by the first source that each cites, or by the only source if uncited."""
    sources, text = review.edited_cited or review.cited, review.edited_text
    # Blanked out, the marks neither move a sentence's offsets nor confuse the splitter.
    plain = MARKS.sub(lambda marks: " " * len(marks[0]), text)
    spans = sentence_spans(plain, review.answer.language)
    found: dict[int, list[str]] = {}
    for (start, end), (following, _end) in zip(spans, [*spans[1:], (len(text), 0)], strict=False):
        mark = MARK.search(text, start, following)
        if not mark and len(sources) != 1:
            raise ValidationError(_("To save a correction, end each sentence with the [n] that it corrects."))
        found.setdefault(int(mark[1]) if mark else sources[0], []).append(MARKS.sub("", text[start:end]))
    return found
