"""Showing stored answers as of today: hiding what the viewer may no longer read, and noting changes."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from uuid import UUID

from django.db.models import prefetch_related_objects

from assistant.answer.types.phrases import say
from assistant.documents.visibility import shown_chunks
from defense.policy import Rules, rules_for
from retrieval.models import Chunk, Document
from retrieval.text.language import detect_language
from tenancy.viewer import Viewer
from trust.links.ties import Tie, visible_ties
from trust.models import Relation, Resolution
from verification.models import Answer, Citation
from verification.removed_sources import scrub, told_from

_ROWS = ("citations", "claims", "reviews")


class PastAnswers:
    """Prepares stored answers for one viewer. It changes the rows in place, so never save them afterwards."""

    def __init__(self, viewer: Viewer) -> None:
        self.viewer = viewer
        self.outdated: set[UUID] = set()  # answers that must not be repeated as current
        self._closed = Citation.objects.of_tenant(viewer.site_id).filter(Citation.closed_to(viewer))

    def prepare(self, answers: list[Answer]) -> None:
        self.close(answers)
        cited = [each for answer in answers for each in answer.citations.all() if each.document_id]
        chunks = {
            chunk.pk: chunk for chunk in shown_chunks(self.viewer, pk__in={c.chunk_id for c in cited})[:]
        }
        documents = Document.objects.of_tenant(self.viewer.site_id).filter(
            pk__in={c.document_id for c in cited}
        )
        missing = set(documents.exclude(missing_since=None).values_list("pk", flat=True))
        ties = visible_ties(self.viewer, chunks.keys())
        for answer in answers:
            notes = [
                note
                for citation in _relied_on(answer)
                for note in self._changes(answer, citation, chunks, missing, ties[citation.chunk_id or 0])
            ]
            answer.notes = list(dict.fromkeys([*answer.notes, *notes]))
        for citation in cited:  # today's text and score are shown only to someone who may read the passage
            citation.chunk = chunks.get(citation.chunk_id or 0)

    def close(self, answers: list[Answer]) -> None:
        prefetch_related_objects(answers, *_ROWS)
        closed = set(self._closed.filter(answer__in=answers).values_list("pk", flat=True))
        for answer in answers:
            self._close(answer, [each for each in answer.citations.all() if each.pk in closed])
            if answer.route == Answer.Route.CONVERSATION and not answer.citations.all():
                said, answer.text = answer.text, self.echo(answer.text)
                self.outdated |= {answer.pk} if said != answer.text else set()

    def echo(self, text: str) -> str:
        """Returns the text, or a notice if it repeats an answer whose source the viewer can't read now."""
        return say("closed", detect_language(text)) if any(each in text for each in self._told) else text

    @cached_property
    def _rules(self) -> Rules:
        return rules_for(self.viewer)

    @cached_property
    def _told(self) -> set[str]:
        own = self._closed.filter(answer__user=self.viewer.user_id)
        closed = set(own.values_list("pk", flat=True))
        answers = Answer.objects.of_tenant(self.viewer.site_id).filter(pk__in=own.values("answer"))
        return {
            sentence
            for answer in (answers.prefetch_related(*_ROWS) if closed else [])
            for sentence in told_from(answer, {c.n for c in answer.citations.all() if c.pk in closed})
        }

    def _close(self, answer: Answer, citations: list[Citation]) -> None:
        if not citations:
            return
        if not set(citations).isdisjoint(_relied_on(answer)):
            self.outdated.add(answer.pk)
        said = answer.text
        kept = scrub(answer, {each.n for each in citations}, say("closed", answer.language))
        self.outdated |= {answer.pk} if said != answer.text else set()
        for citation in citations:
            citation.chunk, citation.document, citation.published_at = None, None, None
            citation.external_id, citation.is_closed = "", True
        offered = [each for each in citations if each.use != Citation.Use.CITED]
        _keep_only(answer, "claims", kept)
        _keep_only(answer, "citations", [each for each in answer.citations.all() if each not in offered])

    def _changes(
        self,
        answer: Answer,
        citation: Citation,
        chunks: dict[int, Chunk],
        missing: set[UUID],
        ties: list[Tie],
    ) -> Iterator[str]:
        evidence = [e["text"] for c in answer.claims.all() for e in c.evidence if e["n"] == citation.n]

        def was_used(sentence: str) -> bool:
            shown = self._rules.mask(sentence)
            return any(text and (shown in text or text in shown) for text in evidence)

        chunk, phrase = chunks.get(citation.chunk_id or 0), ""
        if chunk is None and answer.official:
            phrase = "official_changed"
        elif chunk is None:
            phrase = "source_missing" if citation.document_id in missing else "source_replaced"
        elif any(map(was_used, chunk.wording(chunk.retired_sentences.get("corrected", [])))):
            phrase = "source_corrected"
        if phrase:
            self.outdated.add(answer.pk)
            yield say(phrase, answer.language, n=citation.n)
        other_sides = {
            each.chunk_id for each in answer.citations.all() if each.use == Citation.Use.CONFLICTING
        }
        for tie in ties:
            is_settled = tie.link.relation == Relation.CONTRADICTS and tie.link.resolution != Resolution.OPEN
            if is_settled and (tie.is_lost or tie.theirs.chunk.pk in other_sides) and was_used(tie.ours.text):
                yield self._outcome(answer, tie)

    def _outcome(self, answer: Answer, tie: Tie) -> str:
        if tie.is_lost:
            self.outdated.add(answer.pk)
            return say("settled_against", answer.language, text=self._rules.mask(tie.theirs.text))
        return say("settled_for" if tie.link.winner_id else "settled_no_conflict", answer.language)


def _relied_on(answer: Answer) -> list[Citation]:
    released = {each.n for review in answer.reviews.all() for each in review.released.citations}
    stored = (each for each in answer.citations.all() if each.document_id)
    return [each for each in stored if each.use == Citation.Use.CITED or each.n in released]


def _keep_only(answer: Answer, relation: str, rows: Iterable[object]) -> None:
    """Replaces the prefetched rows of a relation, which pages and serializers read through `.all()`."""
    getattr(answer, relation).all()._result_cache[:] = rows
