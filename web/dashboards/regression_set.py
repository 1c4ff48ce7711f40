"""A site's rated and reviewed questions, as a folder that `evaluate` reads."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from assistant.models import Message
from defense.policy import Rules, rules_for
from feedback.models import Rating
from feedback.rating import says_right
from retrieval.models import Chunk
from retrieval.text.literals import Kind, extract
from retrieval.text.sentences import sentence_spans
from tenancy.viewer import Viewer
from verification.models import Answer, Citation, Review
from verification.review.cases import evaluation_cases
from verification.verifier.markup import blank_marks

Row = dict[str, Any]
_TURNS_KEPT = 8


class NothingToExport(Exception):
    pass


def regression_set(viewer: Viewer) -> dict[str, str]:
    """Maps each file's path to its masked text, from what the viewer may read. Raises NothingToExport."""
    corpus, rules = list(_corpus(viewer)), rules_for(viewer)
    questions = list(_questions(viewer, rules, {document["id"] for document in corpus}))
    if not corpus or not questions:
        raise NothingToExport
    files = {
        "corpus.jsonl": corpus,
        "questions.jsonl": questions,
        "verdicts/cases.jsonl": list(evaluation_cases(viewer)),
    }
    return {
        path: "".join(json.dumps(rules.mask_within(row), ensure_ascii=False) + "\n" for row in rows)
        for path, rows in files.items()
        if rows
    }


def _corpus(viewer: Viewer) -> Iterator[Row]:
    chunks = Chunk.objects.for_viewer(viewer).select_related("document").iterator()
    for document, its_chunks in groupby(chunks, lambda chunk: chunk.document):
        if text := "\n\n".join(_paragraphs(its_chunks)):
            described = ("title", "source_type", "channel", "author", "topic")
            row = {"id": document.external_id, "text": text} | {n: getattr(document, n) for n in described}
            if document.published_at:
                row["age_days"] = max((timezone.now() - document.published_at).days, 0)
            yield row


def _paragraphs(chunks: Iterable[Chunk]) -> Iterator[str]:
    """Yields the chunks' current text, with corrections applied and overlaps removed."""
    before = None
    for chunk in chunks:
        text = chunk.current_text
        if before and before.start < chunk.start < before.end:
            text = text.removeprefix(before.text[chunk.start - before.start :])
        if text := text.strip():
            yield text
        before = chunk


def _questions(viewer: Viewer, rules: Rules, documents: set[str]) -> Iterator[Row]:
    rated = Rating.unscoped.filter(answer=OuterRef("pk"))
    decided = Review.unscoped.filter(answer=OuterRef("pk"), decided_at__isnull=False)
    answers = (
        Answer.objects.for_viewer(viewer)
        .filter(Q(Exists(rated)) | Q(Exists(decided)), route=Answer.Route.DOCUMENTS)
        .exclude(status=Answer.Status.REFUSED)
        .prefetch_related("ratings", "reviews", "citations", "claims")
    )
    histories = _histories(viewer, answers)
    for answer in answers.order_by("created_at").iterator(500):
        if (expected := _expected(answer, rules)) and documents.issuperset(expected["relevant"]):
            asked = {"id": str(answer.pk), "lang": answer.language, "question": answer.question}
            yield asked | {"history": histories.get(answer.pk, [])} | expected


def _expected(answer: Answer, rules: Rules) -> Row | None:
    """Returns the expected result, from the review or else the majority of ratings. None if it is unknown.

    A wrong answer gives the kind `unsolved`, since nobody has said what the right one is.
    """
    review = answer.outcome
    if review and not review.is_open:
        right, text, cited = review.released.text is not None, review.released.text, review.released.citations
    else:
        said = [says_right(rating.value, rating.reason) for rating in answer.ratings.all()]
        if answer.status == Answer.Status.HELD or set(said) <= {None}:
            return None
        right, text = said.count(True) > said.count(False), answer.text
        cited = [each for each in answer.citations.all() if each.use == Citation.Use.CITED]
    if not right:
        return {"kind": "unsolved", "relevant": [], "answers": [], "got": answer.text}
    if answer.status == Answer.Status.ABSTAINED and not (review and review.edited_text):
        return {"kind": "absent", "relevant": [], "answers": []}
    if any(citation.document_id is None for citation in cited):  # deleted since, or from the web
        return None
    relevant = list(dict.fromkeys(citation.external_id for citation in cited))
    # Mask before extracting facts: a piece of a number would no longer be recognized as personal.
    return {"kind": "answerable", "relevant": relevant, "answers": _key_facts(rules.mask(text or ""), answer)}


def _key_facts(text: str, answer: Answer) -> list[str]:
    """Returns what any right answer must contain: the text's figures, else its names, else its sentences."""
    plain = blank_marks(text)
    literals = extract(plain, answer.language)
    asked = " ".join(answer.question.casefold().split())
    new = [each for each in literals if not each.loose and each.text.casefold() not in asked]
    facts = [each.text for each in new if each.kind != Kind.NAME] or [each.text for each in new]
    sentences = [plain[start:end].strip(" .") for start, end in sentence_spans(plain, answer.language)]
    return list(dict.fromkeys(facts or filter(None, sentences)))


def _histories(viewer: Viewer, answers: QuerySet[Answer]) -> dict[UUID, list[Row]]:
    """Maps each answer to the turns before its question, unless the viewer may not read one of them."""
    conversations = answers.values("message__conversation")
    messages = (
        Message.objects.of_tenant(viewer.site_id)
        .filter(conversation__in=conversations)
        .annotate(readable=Exists(Answer.objects.for_viewer(viewer).filter(pk=OuterRef("answer"))))
        .select_related("answer")
        .prefetch_related("answer__reviews", "answer__citations")
        .order_by("conversation_id", "pk")
    )
    found = {}
    for _, its_messages in groupby(messages.iterator(1000), lambda message: message.conversation_id):
        turns: list[Row] = []  # an empty one stands for a turn that the viewer may not read
        for message in its_messages:
            if message.answer_id and all(earlier := turns[-_TURNS_KEPT - 1 : -1]):
                found[message.answer_id] = earlier
            is_shown = message.readable or not message.answer_id
            turns.append({"role": message.role, "text": message.content} if is_shown else {})
    return found
