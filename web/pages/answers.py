"""A conversation's answers as the chat shows them: claims in the text, and their evidence in the sources."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import prefetch_related_objects

from assistant.answer.types.phrases import say
from assistant.conversation.past_answers import PastAnswers
from assistant.conversation.turns import messages_of
from assistant.documents.visibility import shown_documents
from assistant.models import Conversation, Message
from defense.models import Mediation
from defense.policy import rules_for
from feedback.models import UnmetQuestion
from retrieval.models import Chunk, Document
from tenancy.viewer import Viewer
from verification.flags import Flag
from verification.models import Answer, Citation, Review
from web.pages.highlights import Claims, KeyedSpan, Piece, chunk_pieces, claim_pieces, evidence_pieces, keyed
from web.pages.official import Seal, seals_of

_SAID_BY_THE_PAGE = ("conflict", "flagged")


@dataclass(frozen=True)
class Wording:
    """A text, and the sources that its `[n]` marks name."""

    text: str
    claims: Claims
    cited: list[Citation]
    all_notes: list[str]
    language: str

    @property
    def pieces(self) -> list[Piece]:
        return claim_pieces(self.text, self.claims)

    @property
    def notes(self) -> list[str]:
        repeated = [say(phrase, self.language) for phrase in _SAID_BY_THE_PAGE]
        sealed = say("official", self.language, name="\0", day="").partition("\0")[0]
        return [note for note in self.all_notes if note not in repeated and not note.startswith(sealed)]


@dataclass(frozen=True)
class ShownAnswer:
    answer: Answer
    is_mediated: bool
    # Applied before a row is cut into cells: some personal data is known only by the label beside it.
    mask: Callable[[str], str]
    official: Seal | None = None
    answered_by: Document | None = None  # what staff have since closed the question with

    @cached_property
    def wording(self) -> Wording:
        answer = self.answer
        claims = keyed(str(answer.pk), [claim.snapshot() for claim in answer.claims.all()])
        cited = self._used_as(Citation.Use.CITED)
        return Wording(self.mask(answer.text), claims, cited, answer.notes, answer.language)

    @cached_property
    def outcomes(self) -> list[tuple[Review, Wording | None]]:
        """Each review, with the text that it released if the asker had not seen that."""
        reviews = sorted(self.answer.reviews.all(), key=lambda review: review.pk)
        return [(review, self._released(review)) for review in reviews]

    @cached_property
    def nearest(self) -> list[Citation]:
        return self._used_as(Citation.Use.NEAREST)

    @property
    def counts(self) -> dict[str, Any] | None:
        """The context for pages/filter_counts.html, or None if no threshold had passages to filter."""
        filtered = self.answer.filtered
        if not filtered.get("total"):
            return None
        lower = {"threshold": filtered["lower"], "count": filtered["more"]} if filtered["more"] else None
        return filtered | {"lower": lower}

    @cached_property
    def sources(self) -> list[tuple[Citation, bool, list[Piece]]]:
        """Every source that the answer names, each with whether it is cited and with its text in pieces."""
        wordings = [self.wording, *(released for _, released in self.outcomes if released)]
        claims = {key: claim for wording in wordings for key, claim in wording.claims.items()}
        cited = [citation for wording in wordings for citation in wording.cited]
        named = dict.fromkeys([*cited, *self.answer.conflicts, *self.nearest])
        return [(each, each in cited, self._passage(each, claims)) for each in named]

    @property
    def chunks(self) -> list[Chunk]:
        """The passages of those sources that the viewer may still read."""
        return [citation.chunk for citation, _, _ in self.sources if citation.chunk]

    @property
    def is_awaited(self) -> bool:
        """Whether the asker has no answer until staff give one."""
        return any(r.is_open and (r.held or Flag.SENT_TO_STAFF in r.flags) for r, _ in self.outcomes)

    def _used_as(self, use: Citation.Use) -> list[Citation]:
        return [citation for citation in self.answer.citations.all() if citation.use == use]

    def _released(self, review: Review) -> Wording | None:
        released = review.released
        if not (released.text and (review.held or review.edited_text)):
            return None
        claims = keyed(f"review-{review.pk}", released.claims)
        text = self.mask(released.text)
        return Wording(text, claims, released.citations, released.notes, self.answer.language)

    def _passage(self, citation: Citation, claims: Claims) -> list[Piece]:
        evidence = [
            (each["text"], key)
            for key, claim in claims.items()
            for each in claim["evidence"]
            if each["n"] == citation.n
        ]
        chunk, quote = citation.chunk, citation.quote
        # What a guard took out of an answer may stand right beside the quotation.
        may_widen = self.answer.route == Answer.Route.DOCUMENTS and not self.is_mediated
        if not (may_widen and chunk and quote and (at := chunk.text.find(quote)) >= 0):
            return evidence_pieces(quote, _found(evidence, quote))
        spans = _found(evidence, quote) or [(0, len(quote), "quoted")]
        return chunk_pieces(chunk, [(at + start, at + end, key) for start, end, key in spans])


def _found(evidence: Sequence[tuple[str, str]], quote: str) -> list[KeyedSpan]:
    return [(at, at + len(text), key) for text, key in evidence if text and (at := quote.find(text)) >= 0]


def shown_turns(viewer: Viewer, conversation: Conversation) -> list[tuple[Message, ShownAnswer | None]]:
    messages = messages_of(PastAnswers(viewer), conversation)
    prefetch_related_objects([message.answer for message in messages if message.answer], "ratings")
    mediations = Mediation.objects.of_tenant(viewer.site_id)
    mediated = set(mediations.filter(answer__message__conversation=conversation).values_list("answer"))
    mask, answers = rules_for(viewer).mask, [message.answer for message in messages if message.answer]
    seals, closers = seals_of(viewer, answers), _closers(viewer, answers)
    shown = {
        each: ShownAnswer(each, (each.pk,) in mediated, mask, seals.get(each.pk), closers.get(each.pk))
        for each in answers
    }
    return [(message, shown[message.answer] if message.answer else None) for message in messages]


def _closers(viewer: Viewer, answers: list[Answer]) -> dict[UUID, Document]:
    closed = UnmetQuestion.objects.of_tenant(viewer.site_id).filter(answer__in=answers).exclude(document=None)
    ids = dict(closed.values_list("answer", "document"))
    readable = {each.pk: each for each in shown_documents(viewer, pk__in=ids.values())[:]}
    return {answer_id: readable[pk] for answer_id, pk in ids.items() if pk in readable}
