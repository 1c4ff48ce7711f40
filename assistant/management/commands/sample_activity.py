from typing import Any

from django.core.management.base import CommandParser
from django.urls import reverse

from assistant.management.base import LastroCommand
from feedback.sample import add_sample, remove_sample
from tenancy.accounts import find_site


class Command(LastroCommand):
    help = "Fill a site's quality dashboard with simulated questions and ratings, kept apart from real ones."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--site", required=True, metavar="ORG/SITE")
        parser.add_argument("--remove", action="store_true", help="delete them instead")

    def handle(self, *args: Any, **options: Any) -> None:
        site = find_site(options["site"])
        if options["remove"]:
            remove_sample(site.operator())
            self.stdout.write(f"{site} has no sample activity now.")
        else:
            add_sample(site.operator())
            page = reverse("admin:feedback_rating_changelist", query={"site": site.pk, "show": "sample"})
            self.stdout.write(f"{site} has sample activity, at {page}")
