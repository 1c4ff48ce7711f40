"""Which questions are unmet, and the gaps that they make, most asked first."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from feedback.models import DOWN, Rating, Reason, UnmetQuestion
from retrieval.text.words import words
from verification.models import Answer


@dataclass
class Wording:
    text: str
    answer_id: UUID  # an answer to this wording
    last_asked: datetime
    spellings: list[str] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)

    @property
    def asked(self) -> int:
        return self.outcomes.total()


@dataclass(frozen=True)
class Subject:
    """A gap, as far as one person may read its questions."""

    gap_id: int
    wordings: list[Wording]  # most asked first

    @property
    def asked(self) -> int:
        return sum(wording.asked for wording in self.wordings)

    @property
    def declined(self) -> int:
        return sum(wording.outcomes[Answer.Status.ABSTAINED] for wording in self.wordings)

    @property
    def rated_down(self) -> int:
        return self.asked - self.declined

    @property
    def last_asked(self) -> datetime:
        return max(wording.last_asked for wording in self.wordings)


def failed(answers: QuerySet[Answer]) -> QuerySet[Answer]:
    """The answers that were declined, or rated down for their content."""
    down = Rating.unscoped.filter(answer=OuterRef("pk"), value=DOWN, latest=True)
    return answers.filter(
        Q(status=Answer.Status.ABSTAINED) | Q(Exists(down.exclude(reason=Reason.TOO_SLOW))),
        route=Answer.Route.DOCUMENTS,
    ).exclude(status=Answer.Status.REFUSED)


def waiting(answers: QuerySet[Answer]) -> QuerySet[Answer]:
    """Those that failed, and that staff have not closed."""
    return failed(answers).filter(unmet__closed_at=None)


def open_questions(site_id: int) -> QuerySet[UnmetQuestion]:
    real = Answer.objects.of_tenant(site_id).filter(sample=False)
    return UnmetQuestion.objects.of_tenant(site_id).filter(closed_at=None, answer__in=failed(real))


def by_frequency(answers: QuerySet[Answer]) -> QuerySet[Any]:
    """The ids of these answers' gaps."""
    counted = answers.exclude(unmet=None).values("unmet__gap").annotate(asked=Count("pk"))
    return counted.order_by("-asked", "-unmet__gap").values_list("unmet__gap", flat=True)


def subjects(answers: QuerySet[Answer], gap_ids: Sequence[int]) -> list[Subject]:
    """These gaps, in this order, with the wordings that they have among the answers."""
    alike = answers.filter(unmet__gap__in=gap_ids).values_list("unmet__gap", "question", "status")
    rows = alike.annotate(Count("pk"), last=Max("created_at"), one=Max(Cast("pk", TextField()))).order_by(
        "-last"
    )
    found: dict[int, dict[str, Wording]] = defaultdict(dict)
    for gap_id, question, status, count, last, answer_id in rows:
        wording = found[gap_id].setdefault(wording_of(question), Wording(question, UUID(answer_id), last))
        wording.spellings.append(question)
        wording.outcomes[status] += count
    return [Subject(pk, sorted(found[pk].values(), key=lambda w: -w.asked)) for pk in gap_ids if pk in found]


def wording_of(question: str) -> str:
    return " ".join(words(question))
