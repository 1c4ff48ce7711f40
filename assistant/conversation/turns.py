"""Reading, extending, finding, renaming and deleting stored conversations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.answer.types.reply import Turn
from assistant.conversation.past_answers import PastAnswers
from assistant.models import Conversation, Message
from defense.policy import rules_for
from feedback.models import Rating
from retrieval.text.words import fold, shortened
from tenancy.audit import audit, target_of
from tenancy.models import AuditEntry
from tenancy.viewer import Viewer
from verification.flags import Flag
from verification.models import Answer, Citation, Label, Review
from verification.review.flagging import flag_answer, lock_answer

_LATEST_COMPARED = 5


def messages_of(past: PastAnswers, conversation: Conversation) -> list[Message]:
    """Returns the conversation's messages as the viewer may see them now."""
    messages = list(conversation.messages.select_related("answer"))
    past.prepare([message.answer for message in messages if message.answer])
    for message in messages:
        if message.role == Message.Role.ASSISTANT and message.text:
            message.text = past.echo(message.text)
    return messages


def turns_of(viewer: Viewer, conversation: Conversation) -> list[Turn]:
    past = PastAnswers(viewer)
    messages = messages_of(past, conversation)
    return [Turn(each.role, each.content, each.answer, each.answer_id in past.outdated) for each in messages]


def turns_before(viewer: Viewer, answer: Answer, exchanges: int) -> list[Turn]:
    """What led to a follow-up, for staff. An exchange is left out unless they may read its answer."""
    of_site = Message.objects.of_tenant(viewer.site_id)
    own = of_site.filter(answer=answer)
    earlier = of_site.filter(conversation__in=own.values("conversation"), pk__lt=Subquery(own.values("pk")))
    messages = list(earlier.order_by("-pk")[1 : 2 * exchanges + 1])[::-1]
    readable = Answer.objects.for_viewer(viewer).in_bulk(
        [each.answer_id for each in messages if each.answer_id]
    )
    PastAnswers(viewer).close(list(readable.values()))
    turns = []
    for asked, told in pairwise(messages):
        # What a client sent as the assistant's words names no source, so only its questions are shown.
        if asked.role == Message.Role.USER and (told.answer_id is None or told.answer_id in readable):
            turns.append(Turn(asked.role, asked.text))
        if told.answer_id in readable:
            told.answer = readable[told.answer_id]
            turns.append(Turn(told.role, told.content))
    return turns


def sent_turns(viewer: Viewer, history: Sequence[Turn]) -> list[Turn]:
    """Returns a client's history, hiding the answers whose sources the viewer may no longer read."""
    past = PastAnswers(viewer)
    return [
        replace(each, text=past.echo(each.text)) if each.role == "assistant" else each for each in history
    ]


def conversation_with(viewer: Viewer, history: Sequence[Turn]) -> Conversation | None:
    """Finds the viewer's conversation with exactly these turns, for clients that send history and no id."""
    if len(history) < 2:
        return None
    own = Conversation.objects.for_viewer(viewer).filter(messages__text=history[-2].text)
    said = [(turn.role, turn.text) for turn in history]
    for conversation in own.distinct()[:_LATEST_COMPARED]:
        if [(turn.role, turn.text.strip()) for turn in turns_of(viewer, conversation)] == said:
            return conversation
    return None


@transaction.atomic
def add_exchange(
    viewer: Viewer, conversation: Conversation | None, history: Sequence[Turn], answer: Answer
) -> None:
    """Adds the question and its answer. A new conversation starts with the history that the client sent."""
    earlier = [] if conversation else history
    # If the conversation was deleted while the answer was being written, start a new one.
    if not (conversation and _stored(conversation).update(updated_at=timezone.now())):
        title = shortened(" ".join(answer.question.split()), 80)
        conversation = Conversation.objects.create(
            site_id=viewer.site_id, user_id=viewer.user_id, title=title
        )
    common = {"site_id": viewer.site_id, "conversation": conversation}
    turns = [*earlier, Turn(Message.Role.USER, answer.question)]
    messages = [Message(role=turn.role, text=turn.text, **common) for turn in turns]
    Message.objects.bulk_create([*messages, Message(role=Message.Role.ASSISTANT, answer=answer, **common)])


def find_conversations(viewer: Viewer, words: str) -> QuerySet[Conversation]:
    """Finds the viewer's conversations with every word in their title or text, ignoring masked text."""
    own = Conversation.objects.for_viewer(viewer)
    if wanted := fold(words).split():
        said = {pk: [title] for pk, title in own.values_list("pk", "title")}
        rows, past = Message.objects.for_viewer(viewer).filter(conversation__in=said), PastAnswers(viewer)
        closed = Citation.objects.of_tenant(viewer.site_id).filter(Citation.closed_to(viewer))
        changed = list(
            Answer.objects.for_viewer(viewer).filter(message__in=rows, pk__in=closed.values("answer"))
        )
        past.close(changed)
        now = {answer.pk: answer.text for answer in changed}
        for pk, role, *texts, id in rows.values_list(
            "conversation", "role", "text", "answer__text", "answer"
        ):
            text = "".join(filter(None, texts))
            said[pk].append(text if role == Message.Role.USER else now.get(id) or past.echo(text))

        def matches(text: str) -> bool:
            folded = fold(text)
            return all(word in folded for word in wanted)

        mask, joined = rules_for(viewer).mask, ((pk, "\n".join(texts)) for pk, texts in said.items())
        own = own.filter(pk__in=[pk for pk, text in joined if matches(text) and matches(mask(text))])
    reviews = Review.objects.of_tenant(viewer.site_id).filter(answer__message__conversation=OuterRef("pk"))
    return own.annotate(staff_answered=Exists(reviews.filter(status=Review.Status.EDITED)))


@transaction.atomic
def rename(viewer: Viewer, conversation: Conversation, title: str) -> None:
    _stored(conversation).update(title=rules_for(viewer).mask(" ".join(title.split())))
    audit(viewer, "conversation_renamed", conversation)


@transaction.atomic
def delete(viewer: Viewer, conversation: Conversation) -> None:
    """Deletes the conversation but keeps its answers, anonymized, since reviews and ratings rest on them."""
    audit(viewer, "conversation_deleted", conversation)
    site_id, user_id = viewer.site_id, conversation.user_id
    ids = list(conversation.messages.exclude(answer=None).values_list("answer", flat=True))
    conversation.delete()
    answers = Answer.objects.of_tenant(site_id).filter(pk__in=ids)
    reviews = Review.objects.of_tenant(site_id).filter(answer__in=ids)
    ratings = Rating.objects.of_tenant(site_id).filter(answer__in=ids, user=user_id)
    targets = [target_of(row) for rows in (answers, reviews, ratings) for row in rows]
    AuditEntry.objects.of_tenant(site_id).filter(user=user_id, target__in=targets).update(user=None)
    Label.objects.of_tenant(site_id).filter(answer__in=ids, user=user_id).update(user=None)
    ratings.update(user=None, rater="")
    answers.filter(route=Answer.Route.CONVERSATION, reviews=None).delete()  # they only repeat what was said
    answers.update(user=None)


@transaction.atomic
def send_to_staff(viewer: Viewer, answer: Answer) -> None:
    """Flags the answer for staff. Raises ValidationError if it was answered or they already have it."""
    if not lock_answer(answer).may_go_to_staff:
        raise ValidationError(_("This question was answered, or staff have it already."))
    flag_answer(answer, Flag.SENT_TO_STAFF, actor=viewer)


def _stored(conversation: Conversation) -> QuerySet[Conversation]:
    return Conversation.objects.of_tenant(conversation.site_id).filter(pk=conversation.pk)
