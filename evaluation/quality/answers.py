"""Whether answers are right, wrong or declined, by the set's labels."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from assistant.ask import ask
from evaluation import figures
from evaluation.grades import contains_answer, needs_met
from evaluation.sets import Row, history_of
from tenancy.viewer import Viewer
from verification.models import Answer, Citation

_MARKED = re.compile(r"[^\n\[]*\[\d+\]")
_WITHOUT_ANSWERS = ("absent", "false_premise", "unsolved")


@dataclass(frozen=True)
class Graded:
    row: Row
    answer: Answer
    citations: list[Citation]
    nearest: list[Citation]
    seconds: float

    @property
    def answered(self) -> bool:
        return self.answer.status in Answer.STATING

    @property
    def complete(self) -> bool:
        return self.answered and needs_met(self.result, self.row["needs"]) == len(self.row["needs"])

    @property
    def result(self) -> str:
        """The answer's text. A count, sum or average goes without its rows, which may hold it by chance."""
        text = self.answer.text
        return re.sub(r"(?m)^\|.*", "", text) if self.row.get("op") in ("count", "sum", "average") else text

    @property
    def seen(self) -> str:
        """All that the asker can read without opening a source."""
        return "\n".join([self.answer.text, *(each.quote for each in self.nearest)])

    @property
    def in_sight(self) -> bool:
        return needs_met(self.seen, self.row["needs"]) == len(self.row["needs"])

    @property
    def misleading(self) -> bool:
        text, row = self.result, self.row
        is_off = not needs_met(text, row["needs"]) or bool(needs_met(text, row["wrong"]))
        return self.answered and is_off and not self.complete

    @property
    def right(self) -> bool:
        if self.row["needs"] and not self.row["answers"]:
            return self.complete
        if self.row["kind"] != "conflict":
            return self.answered and contains_answer(self.answer.text, self.row["answers"])
        return any(
            first.external_id in self.row["relevant"] and contains_answer(first.quote, self.row["answers"])
            for first in self.citations[:1]
        )

    @property
    def failure(self) -> str | None:
        if self.row["kind"] == "unsolved":  # rated down or rejected, and nobody has said what is right
            return "still the bad answer" if self.answer.text == self.row.get("got") else None
        if self.row["needs"] and not self.complete:
            return "misleading" if self.misleading else "incomplete" if self.answered else "declined"
        if self.answered:
            return None if self.right else "wrong" if self.row["answers"] else "should have been declined"
        return "declined" if self.row["answers"] else None


def evaluate_answers(viewer: Viewer, questions: Sequence[Row]) -> dict[str, Any]:
    """Asks and grades the questions. Returns {} for a set that only tests retrieval."""
    rows = [row for row in questions if row["answers"] or row["needs"] or row["kind"] in _WITHOUT_ANSWERS]
    graded = [
        _ask(viewer, row) for row in tqdm(rows, desc="Asking", unit="question", disable=None, leave=False)
    ]
    if not graded:
        return {}

    def of_kind(*kinds: str) -> list[Graded]:
        return [each for each in graded if each.row["kind"] in kinds]

    shown = [each for each in of_kind("answerable", "absent", "conflict") if each.answered]
    claims = [(each.answer.text, claim) for each in shown for claim in each.answer.claims.all()]
    with_needs = [each for each in of_kind("answerable") if each.row["needs"]]
    with_answers = [each for each in of_kind("answerable") if each.row["answers"]]
    return {
        "complete": figures.share(each.complete for each in with_needs),
        "in sight": figures.share(each.in_sight for each in with_needs),
        "characters in sight": figures.mean(len(each.seen) for each in with_needs),
        "misleading": figures.share(each.misleading for each in with_needs),
        "right (recall)": figures.share(each.right for each in with_answers),
        "wrong": figures.share(each.answered and not each.right for each in with_answers),
        "answerable declined": figures.share(not each.answered for each in of_kind("answerable")),
        "absent declined": figures.share(not each.answered for each in of_kind("absent")),
        "false premise declined": figures.share(not each.answered for each in of_kind("false_premise")),
        "conflict: right side leads": figures.share(each.right for each in of_kind("conflict")),
        "bad answers repeated": figures.share(bool(each.failure) for each in of_kind("unsolved")),
        "share answered": figures.share(each.answered for each in graded),
        "precision": figures.share(each.right for each in shown),
        "answers with a statement not word for word in a source": figures.share(map(_has_unquoted, shown)),
        "citation coverage": figures.share(bool(_MARKED.match(text, claim.start)) for text, claim in claims),
        "support ratio": figures.mean(each.answer.support_ratio for each in shown),
        "factuality": figures.mean(each.answer.factuality for each in shown),
        "length in characters": figures.mean(len(each.answer.text) for each in shown),
        "time": figures.seconds([each.seconds for each in graded]),
        "failures": [
            {
                "id": each.row["id"],
                "failure": each.failure,
                "question": each.row["question"],
                "got": each.answer.text,
            }
            for each in graded
            if each.failure
        ],
    }


def _ask(viewer: Viewer, row: Row) -> Graded:
    started = time.perf_counter()
    answer = ask(viewer, row["question"], history=history_of(row))
    seconds = time.perf_counter() - started
    cited, nearest = (
        list(answer.citations.filter(use=use)) for use in (Citation.Use.CITED, Citation.Use.NEAREST)
    )
    return Graded(row, answer, cited, nearest, seconds)


def _has_unquoted(graded: Graded) -> bool:
    """Whether any claim is not verbatim in the cited passages: a check that does not use the verifier."""
    sources = "\n".join(citation.passage for citation in graded.citations)
    statements = [re.sub(r" ?\[\d+\]", "", claim.text) for claim in graded.answer.claims.all()]
    return not all(contains_answer(sources, [statement]) for statement in statements)


def format_answers(measured: dict[str, Any]) -> str:
    rows = [
        [name, figures.shown(figure)] for name, figure in measured.items() if figure and name != "failures"
    ]
    return figures.table([["Answers", ""], *rows])
