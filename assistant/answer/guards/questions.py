"""What screening a question does to its answer."""

from collections.abc import Sequence
from dataclasses import replace

from assistant.answer.types.reply import Reply, Turn
from defense.models import Direction
from defense.records import record_findings, screen_for
from defense.screen import Action, Screening
from tenancy.viewer import Viewer
from verification.flags import Flag
from verification.models import Answer
from verification.review.flagging import flag_answer


def screen_question(viewer: Viewer, question: str, turns: Sequence[Turn]) -> Screening:
    return screen_for(viewer, question, Direction.INPUT, [turn.text for turn in turns if turn.role == "user"])


def flag_if_suspicious(reply: Reply, screening: Screening) -> Reply:
    return replace(reply, flags=reply.flags | {Flag.GUARD}) if screening.action == Action.FLAG else reply


def record_screening(answer: Answer, screening: Screening) -> None:
    record_findings(answer.site_id, Direction.INPUT, answer.question, screening.findings, answer)
    for finding in screening.findings if screening.action == Action.FLAG else ():
        flag_answer(answer, Flag.GUARD, f"{finding.kind}: {finding.reason}")
