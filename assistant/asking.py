"""The path of a question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction

from assistant.answering.composing import compose
from assistant.answering.conflicts import with_other_sides
from assistant.answering.gathering import gather
from assistant.answering.guarding import flag_if_suspicious, record_screening, refuse, screen_question
from assistant.answering.mediating import Mediator, record_mediation
from assistant.answering.recording import record_answer
from assistant.answering.reply import Reply, Turn
from assistant.answering.stopwatch import Progress, Stopwatch
from assistant.answering.triage import triage
from assistant.answering.withholding import withhold
from assistant.conversations import add_exchange, turns_of
from assistant.dialogue import recall, route_of, said_before, standalone
from assistant.dialogue.recollection import Recollection
from assistant.models import Conversation
from defense.mediator import Decision
from defense.policy import Rules, hidden_from_models, rules_for
from defense.screening import Action, Screening
from feedback.budgets import Allowance, within_budget
from tenancy.viewer import Viewer
from trust.usage import record_follow_up, record_shown
from verification.forgetting import forget_vanished
from verification.models import Answer


@dataclass(frozen=True)
class _Asking:
    viewer: Viewer
    rules: Rules
    question: str
    turns: Sequence[Turn]
    watch: Stopwatch


@dataclass(frozen=True)
class _Outcome:
    reply: Reply
    language: str
    decision: Decision | None
    recollection: Recollection | None = None  # of an answer about the conversation
    follows_up: bool = False


def ask(
    viewer: Viewer,
    question: str,
    conversation: Conversation | None = None,
    history: Sequence[Turn] = (),
    trust_threshold: float = 0,
    progress: Progress | None = None,
) -> Answer:
    rules, watch = rules_for(viewer), Stopwatch(progress)
    # Masked first, a number that was typed is neither stored nor sent on, and can't be traced to its owner.
    question, history = rules.mask(question), [replace(turn, text=rules.mask(turn.text)) for turn in history]
    asking = _Asking(viewer, rules, question, turns_of(conversation) if conversation else history, watch)
    with watch.stage("screen"):
        screening = screen_question(viewer, question, asking.turns)
    if screening.action == Action.BLOCK:
        with transaction.atomic():
            answer = refuse(viewer, question, screening, watch)
            add_exchange(viewer, conversation, history, answer)
        return answer
    with hidden_from_models(rules), within_budget(viewer.site_id) as allowance:
        outcome = _from_conversation(asking) or _from_documents(asking, trust_threshold, allowance)
    reply = triage(viewer, flag_if_suspicious(outcome.reply, screening), outcome.language)
    with transaction.atomic():
        answer = _record(asking, replace(outcome, reply=reply), screening, allowance)
        add_exchange(viewer, conversation, history, answer)
        forget_vanished(answer)
        record_mediation(answer, outcome.decision, reply)
    _record_usage(asking, outcome, answer)
    return answer


def _from_conversation(asking: _Asking) -> _Outcome | None:
    question, turns = asking.question, asking.turns
    with asking.watch.stage("route"):
        recalled = recall(question, turns) if route_of(question, turns) == Answer.Route.CONVERSATION else None
    if not recalled:
        return None
    with asking.watch.stage("screen"):
        mediator = Mediator(asking.viewer, asking.rules, question, recalled.language, turns)
        reply, decision = mediator.guard_recalled(recalled)
    return _Outcome(reply, recalled.language, decision, recalled.recollection)


def _from_documents(asking: _Asking, trust_threshold: float, allowance: Allowance) -> _Outcome:
    viewer, watch = asking.viewer, asking.watch
    with watch.stage("retrieve"):
        completed = standalone(asking.question, asking.turns)
        gathered = gather(viewer, completed, trust_threshold, said_before(asking.question, asking.turns))
    reply, language = compose(gathered, watch, allowance.models, allowance.passages), gathered.language
    with watch.stage("screen"):
        mediator = Mediator(viewer, asking.rules, completed, language, asking.turns)
        reply, decision = mediator.guard(reply, gathered.passages)
    reply = with_other_sides(viewer, withhold(reply, language), language)
    return _Outcome(reply, language, decision, follows_up=completed != asking.question)


def _record(asking: _Asking, outcome: _Outcome, screening: Screening, allowance: Allowance) -> Answer:
    timings = asking.watch.milliseconds
    answer = record_answer(asking.viewer, asking.question, outcome.language, outcome.reply, timings)
    record_screening(answer, screening)
    allowance.record_on(answer)
    if outcome.recollection:
        outcome.recollection.mask(asking.rules)
        outcome.recollection.attach_to(answer)
    return answer


def _record_usage(asking: _Asking, outcome: _Outcome, answer: Answer) -> None:
    if not outcome.recollection:
        record_shown(answer)
    if outcome.follows_up and (earlier := asking.turns[-1].answer):
        record_follow_up(earlier)
