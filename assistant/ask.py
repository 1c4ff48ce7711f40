"""The ask flow: screening a question, answering it, guarding the answer and recording it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

from django.db import transaction

from assistant.answer.drafts.official import official_reply, passages_of
from assistant.answer.drafts.reply import compose
from assistant.answer.evidence.conflicts import with_other_sides
from assistant.answer.evidence.scope import Scope
from assistant.answer.evidence.topics import topic_to_outline
from assistant.answer.guards.mediator import Mediator, record_mediation
from assistant.answer.guards.personal_data import withhold
from assistant.answer.guards.questions import flag_if_suspicious, record_screening, screen_question
from assistant.answer.guards.triage import triage
from assistant.answer.reader.choice import FollowUp, gather
from assistant.answer.record import record_answer
from assistant.answer.tables.answers import from_tables_or
from assistant.answer.types.blocks import Source
from assistant.answer.types.phrases import say
from assistant.answer.types.reply import NEAREST_OFFERED, Reply, Turn
from assistant.answer.types.stopwatch import Progress, Stopwatch
from assistant.conversation import recall, route_of, said_before, standalone, words_asked_anew
from assistant.conversation.recollection import Recollection
from assistant.conversation.turns import add_exchange, sent_turns, turns_of
from assistant.models import Conversation, OfficialAnswer
from assistant.official.matching import Match, best_match
from defense.mediator import Decision
from defense.policy import Rules, hidden_from_models, rules_for
from defense.screen import Action, Screening
from feedback.budgets import Allowance, within_budget
from retrieval.search.hits import Hit
from retrieval.text.language import detect_language
from tenancy.viewer import Viewer
from trust.formulas import least_passing
from trust.usage import link_first, record_follow_up
from verification.flags import Flag
from verification.models import Answer
from verification.removed_sources import forget_vanished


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
    recollection: Recollection | None = None  # set when the answer is about the conversation
    follows_up: bool = False


def ask(
    viewer: Viewer,
    question: str,
    conversation: Conversation | None = None,
    history: Sequence[Turn] = (),
    trust_threshold: float = 0,
    progress: Progress | None = None,
    document_ids: Collection[UUID] = (),
) -> Answer:
    rules, watch = rules_for(viewer), Stopwatch(progress)
    # Mask first, so that personal data typed in is never stored, sent on or traced to its owner.
    question, history = rules.mask(question), [replace(turn, text=rules.mask(turn.text)) for turn in history]
    turns = turns_of(viewer, conversation) if conversation else sent_turns(viewer, history)
    asking = _Asking(viewer, rules, question, turns, watch)
    with watch.stage("screen"):
        screening = screen_question(viewer, question, asking.turns)
    if screening.action == Action.BLOCK:
        with transaction.atomic():
            answer = _refuse(asking, screening)
            add_exchange(viewer, conversation, history, answer)
        return answer
    with hidden_from_models(rules), within_budget(viewer.site_id) as allowance:
        has_official = OfficialAnswer.objects.of_tenant(viewer.site_id).exists()
        scope = Scope(viewer, least_passing(trust_threshold), document_ids, has_official_answers=has_official)
        outcome = _from_conversation(asking, scope) or _from_documents(asking, scope, allowance)
    reply = triage(viewer, flag_if_suspicious(outcome.reply, screening), outcome.language)
    with transaction.atomic():
        answer = _record(asking, replace(outcome, reply=reply), screening, allowance)
        add_exchange(viewer, conversation, history, answer)
        forget_vanished(answer)
        record_mediation(answer, outcome.decision, reply)
    _record_usage(asking, outcome, answer)
    return answer


def _refuse(asking: _Asking, screening: Screening) -> Answer:
    language = detect_language(asking.question)
    reply = Reply(Answer.Status.REFUSED, say("refused", language))
    answer = record_answer(asking.viewer, asking.question, language, reply, asking.watch.milliseconds)
    record_screening(answer, screening)
    return answer


def _from_conversation(asking: _Asking, scope: Scope) -> _Outcome | None:
    question, turns = asking.question, asking.turns
    # "Summarize this" refers to the chosen document, not to the conversation.
    if scope.document_ids and not turns and topic_to_outline(question) is not None:
        return None
    with asking.watch.stage("route"):
        recalled = recall(question, turns) if route_of(question, turns) == Answer.Route.CONVERSATION else None
    if not recalled:
        return None
    with asking.watch.stage("screen"):
        mediator = Mediator(asking.viewer, asking.rules, question, recalled.language, turns)
        # The claims of earlier answers were screened when they were first given.
        cleared = [(claim.start, claim.end) for claim in recalled.recollection.claims]
        reply, decision = mediator.guard(recalled.reply, cleared=cleared)
    return _Outcome(reply, recalled.language, decision, recalled.recollection)


def _from_documents(asking: _Asking, scope: Scope, allowance: Allowance) -> _Outcome:
    viewer, watch = asking.viewer, asking.watch
    with watch.stage("retrieve"):
        completed = standalone(asking.question, asking.turns)
        follows_up = completed != asking.question
        match = (
            best_match(viewer, completed) if scope.has_official_answers and not scope.document_ids else None
        )
        official = passages_of(viewer, match, scope.trust_threshold) if match else []
    if match and match.is_same and (outcome := _from_official(asking, match, official, completed)):
        return outcome
    with watch.stage("retrieve"):
        scope = replace(scope, said_before=said_before(asking.question, asking.turns), follows_up=follows_up)
        new_words = words_asked_anew(asking.question) if follows_up else []
        follow_up = FollowUp(asking.turns[-1].text, new_words) if new_words else None
        read_passages = partial(gather, scope, completed, follow_up)
        gathered, refines = from_tables_or(read_passages, scope, asking.question, asking.turns)
        gathered = replace(gathered, nearest=[*official[:1], *gathered.nearest][:NEAREST_OFFERED])
    reply = compose(gathered, watch, allowance.models, allowance.passages)
    outcome = _guarded(asking, reply, completed, gathered.language, gathered.passages)
    return replace(outcome, follows_up=follows_up or refines)


def _from_official(asking: _Asking, match: Match, passages: list[Hit], question: str) -> _Outcome | None:
    language = detect_language(asking.question)
    if (reply := official_reply(match, passages, language)) is None:
        return None
    outcome = _guarded(asking, reply, question, language)
    # What disagrees is shown beside it. Staff knew of it, or the answer would have gone back to its owner.
    outcome.reply.flags.discard(Flag.CONFLICT)
    return outcome


def _guarded(
    asking: _Asking, reply: Reply, question: str, language: str, retrieved: Sequence[Source] = ()
) -> _Outcome:
    with asking.watch.stage("screen"):
        mediator = Mediator(asking.viewer, asking.rules, question, language, asking.turns)
        reply, decision = mediator.guard(reply, retrieved)
    return _Outcome(with_other_sides(asking.viewer, withhold(reply, language), language), language, decision)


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
    link_first(answer.site_id, answer.citations.values_list("chunk", flat=True))
    if outcome.follows_up and (earlier := asking.turns[-1].answer):
        record_follow_up(earlier)
