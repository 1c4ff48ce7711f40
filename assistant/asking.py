"""The path of a question."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from assistant.answering.composing import compose
from assistant.answering.conflicts import with_other_sides
from assistant.answering.gathering import gather
from assistant.answering.guarding import flag_if_suspicious, record_screening, refuse, screen_question
from assistant.answering.mediating import Mediator, record_mediation
from assistant.answering.recording import record_answer
from assistant.answering.reply import Turn
from assistant.answering.stopwatch import Progress, Stopwatch
from assistant.answering.triage import triage
from assistant.answering.withholding import withhold
from assistant.conversations import add_exchange, turns_of
from assistant.dialogue import recall, route_of, standalone
from assistant.models import Conversation
from defense.policy import hidden_from_models, rules_for
from defense.screening import Action
from feedback.budgets import within_budget
from tenancy.viewer import Viewer
from trust.usage import record_follow_up, record_shown
from verification.forgetting import forget_vanished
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
    rules = rules_for(viewer)
    # Masked first, a number that was typed is neither stored nor sent on, and can't be traced to its owner.
    question, history = rules.mask(question), [replace(turn, text=rules.mask(turn.text)) for turn in history]
    turns = turns_of(conversation) if conversation else history
    with watch.stage("screen"):
        screening = screen_question(viewer, question, turns)
    if screening.action == Action.BLOCK:
        with transaction.atomic():
            answer = refuse(viewer, question, screening, watch)
            add_exchange(viewer, conversation, history, answer)
        return answer
    with hidden_from_models(rules), within_budget(viewer.site_id) as allowance:
        with watch.stage("route"):
            recalled = (
                recall(question, turns) if route_of(question, turns) == Answer.Route.CONVERSATION else None
            )
        follows_up = False
        if recalled:
            language = recalled.language
            with watch.stage("screen"):
                reply, decision = Mediator(viewer, rules, question, language, turns).guard_recalled(recalled)
        else:
            with watch.stage("retrieve"):
                completed = standalone(question, turns)
                follows_up, gathered = completed != question, gather(viewer, completed, trust_threshold)
            reply = compose(gathered, watch, allowance.models, allowance.passages)
            language = gathered.language
            with watch.stage("screen"):
                mediator = Mediator(viewer, rules, completed, language, turns)
                reply, decision = mediator.guard(reply, gathered.passages)
            reply = with_other_sides(viewer, withhold(reply, language), language)
    reply = triage(viewer, flag_if_suspicious(reply, screening), language)
    with transaction.atomic():
        answer = record_answer(viewer, question, language, reply, watch.milliseconds)
        record_screening(answer, screening)
        allowance.record_on(answer)
        if recalled:
            recalled.recollection.mask(rules)
            recalled.recollection.attach_to(answer)
        add_exchange(viewer, conversation, history, answer)
        forget_vanished(answer)
        record_mediation(answer, decision, reply)
    if not recalled:
        record_shown(answer)
    if follows_up and turns[-1].answer:
        record_follow_up(turns[-1].answer)
    return answer
