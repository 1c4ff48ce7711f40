from collections.abc import Sequence

from django.db import transaction

from assistant.answering.reply import Turn
from assistant.models import Conversation, Message
from tenancy.viewer import Viewer
from verification.models import Answer


def turns_of(conversation: Conversation) -> list[Turn]:
    messages = conversation.messages.select_related("answer").prefetch_related("answer__reviews")
    return [Turn(message.role, message.content, message.answer) for message in messages]


@transaction.atomic
def add_exchange(
    viewer: Viewer, conversation: Conversation | None, history: Sequence[Turn], answer: Answer
) -> None:
    """Adds the question and its answer. A new conversation starts with the history that the client sent."""
    earlier = [] if conversation else history
    if conversation:
        conversation.save(update_fields=["updated_at"])
    else:
        title = " ".join(answer.question.split())[:80]
        conversation = Conversation.objects.create(
            site_id=viewer.site_id, user_id=viewer.user_id, title=title
        )
    common = {"site_id": viewer.site_id, "conversation": conversation}
    turns = [*earlier, Turn(Message.Role.USER, answer.question)]
    messages = [Message(role=turn.role, text=turn.text, **common) for turn in turns]
    Message.objects.bulk_create([*messages, Message(role=Message.Role.ASSISTANT, answer=answer, **common)])
