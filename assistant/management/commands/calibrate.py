from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from assistant.confidence_report import threshold_in_words
from tenancy.models import Organization
from verification.confidence.calibration import calibrate
from verification.models import Threshold


class Command(BaseCommand):
    help = "Fits confidence to reviews and ratings, and derives each site's threshold again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--org", help="only this organization")

    def handle(self, *args: Any, **options: Any) -> None:
        organizations = Organization.objects.all()
        if options["org"] and not (organizations := organizations.filter(slug=options["org"])):
            raise CommandError(f"There is no organization {options['org']!r}.")
        for organization in organizations:
            self._calibrate_confidence(organization)

    def _calibrate_confidence(self, organization: Organization) -> None:
        bins = calibrate(organization.pk)
        self.stdout.write(f"{organization.slug}: {sum(each.labels for each in bins)} labelled answers")
        for each in bins:
            fitted = "not calibrated" if each.confidence is None else f"confidence {each.confidence:.2f}"
            self.stdout.write(f"  {each}: {each.correct} of {each.labels} right, {fitted}")
        for threshold in Threshold.unscoped.filter(site__organization=organization):
            self.stdout.write(f"  {threshold.site}: {threshold_in_words(threshold)}")
