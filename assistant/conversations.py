from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.answer.types.reply import Turn
from assistant.models import Conversation, Message
from defense.policy import rules_for
from retrieval.text.words import fold
from tenancy.audit import audit
from tenancy.viewer import Viewer
from verification.flags import Flag
from verification.models import Answer, Review
from verification.review.flagging import flag_answer, lock_answer

_LATEST_COMPARED = 5


def turns_of(conversation: Conversation) -> list[Turn]:
    messages = conversation.messages.select_related("answer").prefetch_related("answer__reviews")
    return [Turn(message.role, message.content, message.answer) for message in messages]


def conversation_with(viewer: Viewer, history: Sequence[Turn]) -> Conversation | None:
    """The viewer's own that has just these turns, for clients that send the history and never an id."""
    if len(history) < 2:
        return None
    own = Conversation.objects.for_viewer(viewer).filter(messages__text=history[-2].text)
    said = [(turn.role, turn.text) for turn in history]
    for conversation in own.distinct()[:_LATEST_COMPARED]:
        if [(turn.role, turn.text.strip()) for turn in turns_of(conversation)] == said:
            return conversation
    return None


@transaction.atomic
def add_exchange(
    viewer: Viewer, conversation: Conversation | None, history: Sequence[Turn], answer: Answer
) -> None:
    """Adds the question and its answer. A new conversation starts with the history that the client sent."""
    earlier = [] if conversation else history
    # One that was deleted while the answer was being written gives way to a new one.
    if not (conversation and _stored(conversation).update(updated_at=timezone.now())):
        title = " ".join(answer.question.split())[:80]
        conversation = Conversation.objects.create(
            site_id=viewer.site_id, user_id=viewer.user_id, title=title
        )
    common = {"site_id": viewer.site_id, "conversation": conversation}
    turns = [*earlier, Turn(Message.Role.USER, answer.question)]
    messages = [Message(role=turn.role, text=turn.text, **common) for turn in turns]
    Message.objects.bulk_create([*messages, Message(role=Message.Role.ASSISTANT, answer=answer, **common)])


def find_conversations(viewer: Viewer, words: str) -> QuerySet[Conversation]:
    """By every word, in the title or in what was said as it is shown, so that nobody finds what is masked."""
    own = Conversation.objects.for_viewer(viewer)
    if wanted := fold(words).split():
        said = {pk: [title] for pk, title in own.values_list("pk", "title")}
        rows = Message.objects.for_viewer(viewer).filter(conversation__in=said)
        for pk, *texts in rows.values_list("conversation", "text", "answer__text").iterator():
            said[pk] += filter(None, texts)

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
    """Its answers stay until retention ends: reviews, ratings and guards' findings rest on them."""
    audit(viewer, "conversation_deleted", conversation)
    conversation.delete()


@transaction.atomic
def send_to_staff(viewer: Viewer, answer: Answer) -> None:
    """Raises ValidationError."""
    if not lock_answer(answer).may_go_to_staff:
        raise ValidationError(_("This question was answered, or staff have it already."))
    flag_answer(answer, Flag.SENT_TO_STAFF, actor=viewer)


def _stored(conversation: Conversation) -> QuerySet[Conversation]:
    return Conversation.objects.of_tenant(conversation.site_id).filter(pk=conversation.pk)
