from collections.abc import Sequence

from django.db import transaction

from assistant.answering.reply import Turn
from assistant.models import Conversation, Message
from tenancy.viewer import Viewer
from verification.models import Answer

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
