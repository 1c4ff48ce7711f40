"""Calendar days in UTC. Pages show times in each person's zone, but a document's date is the same for all."""

from datetime import UTC, date, datetime, time

from django.utils import timezone


def day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()


def today() -> date:
    return day_of(timezone.now())


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)
