from typing import Any

from django.core.management.base import CommandError, CommandParser

from assistant.management.base import LastroCommand
from tenancy.models import Organization
from trust.calibration.curves import standing
from trust.calibration.simulation import recovery
from trust.calibration.verdicts import verdicts_of
from trust.models import TrustSettings
from trust.scores import policy_of
from trust.settings import calibrate_trust
from trust.upkeep import finish_rescoring
from verification.confidence.calibration import calibrate
from verification.models import Threshold
from web.dashboards.confidence import threshold_in_words
from web.dashboards.trust_calibration import calibration_in_words


class Command(LastroCommand):
    help = "Fit trust scores to verdicts on chunks, and confidence and thresholds to reviews and ratings."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--org", help="only this organization")
        parser.add_argument(
            "--simulate", action="store_true", help="change nothing: try the trust fit on simulated verdicts"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["simulate"]:
            self._simulate()
            return
        organizations = Organization.objects.all()
        if options["org"] and not (organizations := organizations.filter(slug=options["org"])):
            raise CommandError(f"There is no organization {options['org']!r}.")
        for organization in organizations:
            self._calibrate_confidence(organization)
            self._calibrate_trust(organization)

    def _calibrate_trust(self, organization: Organization) -> None:
        calibration = calibrate_trust(organization.pk)
        for site in organization.sites.all():
            finish_rescoring(site.pk)
        policy = policy_of(TrustSettings.objects.of_tenant(organization.pk).first())
        for line in calibration_in_words(policy, standing(verdicts_of(organization.pk))):
            self.stdout.write(f"  {line}")
        for each in calibration.bins:
            self.stdout.write(
                "  raw {lower:.2f}–{upper:.2f}: {validated} of {chunks} validated".format(**each)
            )
        if calibration.proposal:
            self.stdout.write("  Learned weights did better on held-out verdicts: see the admin.")

    def _simulate(self) -> None:
        self.stdout.write("Simulated verdicts, not people's. Mean distance from the known curve:")
        for count in (100, 500, 5000):
            found = recovery(count)
            self.stdout.write(f"  {count} verdicts: {found.fitted:.3f} (default curve: {found.default:.3f})")

    def _calibrate_confidence(self, organization: Organization) -> None:
        bins = calibrate(organization.pk)
        self.stdout.write(f"{organization.slug}: {sum(each.labels for each in bins)} labelled answers")
        for each in bins:
            fitted = "not calibrated" if each.confidence is None else f"confidence {each.confidence:.2f}"
            self.stdout.write(f"  {each}: {each.correct} of {each.labels} right, {fitted}")
        for threshold in Threshold.unscoped.filter(site__organization=organization):
            self.stdout.write(f"  {threshold.site}: {threshold_in_words(threshold)}")
