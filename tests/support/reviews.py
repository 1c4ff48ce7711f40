"""Answers that reach review. Retrieval and verification are real; the drafting's faults are forced."""

from dataclasses import replace
from unittest.mock import patch

from assistant import ask
from assistant.answer.types.reply import CheckedDraft, Draft
from verification.flags import Flag
from verification.models import Answer, Label
from verification.verifier import verify

RETURNS = "Customers may return any bicycle within 45 days of delivery."
QUESTION = "How long do customers have to return a bicycle?"
INVENTED = "The return fee is 99 euros."


def ask_changed(person, change, question=QUESTION):
    """The answer when `change(reply, gathered)` stands between composing and triage."""
    compose = ask.compose

    def changed(gathered, *args, **options):
        return change(compose(gathered, *args, **options), gathered)

    with patch.object(ask, "compose", changed):
        return ask.ask(person.viewer, question)


def ask_with_confidence(person, confidence, question=QUESTION):
    return ask_changed(person, lambda reply, _: replace(reply, confidence=confidence), question)


def ask_with_failed_draft(person):
    """The draft was given every passage, in reverse, so its numbers differ from the answer's."""

    def drafted(reply, gathered):
        sources = gathered.passages[::-1]
        text = f"{RETURNS} [{len(sources)}] {INVENTED} [9]"
        checked = verify(text, [source.text for source in sources])
        first = CheckedDraft(Draft(text, sources, 0.9), checked)
        return replace(reply, confidence=0.9, first_draft=first, flags={Flag.FAILED_CLAIMS})

    return ask_changed(person, drafted)


def bare_answer(site, score=0.7, **fields):
    fields = {"question": "When?", "language": "en", "status": "answered", "text": "Soon."} | fields
    return Answer.objects.create(site=site, raw_confidence=score, **fields)


def add_labels(site, score, right, wrong=0):
    answers = Answer.objects.bulk_create(
        Answer(site=site, raw_confidence=score, status="answered") for _ in range(right + wrong)
    )
    Label.objects.bulk_create(
        Label(site=site, answer=answer, source="review", correct=index < right)
        for index, answer in enumerate(answers)
    )
