"""The path of a question."""

from collections.abc import Sequence

from django.db import transaction

from assistant.answering.composing import compose
from assistant.answering.gathering import gather
from assistant.answering.recording import record_answer
from assistant.answering.reply import Turn
from assistant.answering.stopwatch import Progress, Stopwatch
from assistant.conversations import add_exchange
from assistant.models import Conversation
from tenancy.viewer import Viewer
from verification.models import Answer


def ask(
    viewer: Viewer,
    question: str,
    conversation: Conversation | None = None,
    history: Sequence[Turn] = (),
    trust_threshold: float = 0,
    progress: Progress | None = None,
) -> Answer:
    watch = Stopwatch(progress)
    with watch.stage("retrieve"):
        gathered = gather(viewer, question, trust_threshold)
    reply = compose(gathered, watch)
    with transaction.atomic():
        answer = record_answer(viewer, question, gathered.language, reply, watch.milliseconds)
        add_exchange(viewer, conversation, history, answer)
    return answer
