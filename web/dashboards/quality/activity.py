"""The questions and ratings that one view of the dashboard is about."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import TruncDate

from feedback import counts
from feedback.counts import Cell, Tally
from feedback.models import DOWN, UP, Rating, Reason
from tenancy.days import start_of, today
from tenancy.viewer import Viewer
from verification.confidence.labels import verdicts
from verification.models import Answer, Label

RECENT_DAYS = 7


@dataclass(frozen=True)
class Activity:
    """A site's real or sample activity over a period. An answer counts once, by its latest rating."""

    viewer: Viewer
    days: int = 30  # including today
    sample: bool = False

    @cached_property
    def start(self) -> datetime:
        return start_of(today() - timedelta(self.days - 1))

    @cached_property
    def cells(self) -> list[Cell]:
        return counts.count(self._ratings(), self.start + timedelta(self.days - RECENT_DAYS))

    @cached_property
    def stating(self) -> list[Cell]:
        """The cells of answers that state something. Refusals have no confidence or passages to compare."""
        return [cell for cell in self.cells if cell.states_something]

    def daily(self) -> dict[date, Tally]:
        rows: Any = (
            self._ratings().values(day=TruncDate("created_at", tzinfo=UTC)).annotate(**counts.thumbs())
        )
        rated = {row["day"]: Tally(row["positive"], row["negative"]) for row in rows}
        days = (self.start.date() + timedelta(number) for number in range(self.days))
        return {day: rated.get(day, Tally()) for day in days}

    def totals(self) -> dict[str, Any]:
        return self._answers().aggregate(
            questions=Count("pk"),
            declined=Count("pk", filter=Q(status=Answer.Status.ABSTAINED)),
            cost=Sum("cost", default=0),
            tokens=Sum("input_tokens", default=0) + Sum("output_tokens", default=0),
        )

    def readable_answers(self) -> QuerySet[Answer]:
        """The period's answers whose text the viewer may read. The counts cover the whole site instead."""
        if self.sample:
            return self._answers()
        return Answer.objects.for_viewer(self.viewer).filter(created_at__gte=self.start)

    def verdicts(self) -> QuerySet[Any]:
        """A row with `score` and `is_right` for each answer that people judged."""
        if not self.sample:
            labels = Label.objects.for_viewer(self.viewer).filter(answer__site=self.viewer.site_id)
            return verdicts(labels.filter(updated_at__gte=self.start))
        # The sample has no labels, so its ratings are read as `says_right` reads a real one.
        answered = self._ratings().filter(status=Answer.Status.ANSWERED)
        judging = answered.exclude(value=DOWN, reason=Reason.TOO_SLOW)
        return judging.values(score=F("confidence"), is_right=Q(value=UP) & ~Q(reason=Reason.INCORRECT))

    def _ratings(self) -> QuerySet[Rating]:
        own = Rating.objects.for_viewer(self.viewer).filter(organization=self.viewer.organization_id)
        return own.filter(sample=self.sample, latest=True, created_at__gte=self.start)

    def _answers(self) -> QuerySet[Answer]:
        answers = Answer.objects.of_tenant(self.viewer.site_id)
        return answers.filter(sample=self.sample, created_at__gte=self.start)
