"""The path of a question."""

from collections.abc import Sequence

from django.db import transaction

import inference
from assistant.answering.composing import compose
from assistant.answering.gathering import gather
from assistant.answering.recording import record_answer
from assistant.answering.reply import Turn
from assistant.answering.stopwatch import Progress, Stopwatch
from assistant.answering.triage import triage
from assistant.conversations import add_exchange, turns_of
from assistant.dialogue import recall, route_of, standalone
from assistant.models import Conversation
from tenancy.viewer import Viewer
from trust.usage import record_follow_up, record_shown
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
    turns = turns_of(conversation) if conversation else history
    with inference.metering():
        with watch.stage("route"):
            recalled = (
                recall(question, turns) if route_of(question, turns) == Answer.Route.CONVERSATION else None
            )
        follows_up = False
        if recalled:
            reply, language = recalled.reply, recalled.language
        else:
            with watch.stage("retrieve"):
                completed = standalone(question, turns)
                follows_up, gathered = completed != question, gather(viewer, completed, trust_threshold)
            reply, language = compose(gathered, watch), gathered.language
    reply = triage(viewer, reply, language)
    with transaction.atomic():
        answer = record_answer(viewer, question, language, reply, watch.milliseconds)
        if recalled:
            recalled.recollection.attach_to(answer)
        add_exchange(viewer, conversation, history, answer)
    if not recalled:
        record_shown(answer)
    if follows_up and turns[-1].answer:
        record_follow_up(turns[-1].answer)
    return answer
