from typing import Any

from django.core.management.base import CommandParser

from assistant.documents.links import link_now
from assistant.management.base import LastroCommand
from tenancy.accounts import find_site
from trust.links.settlements import still_open
from trust.links.upkeep import waiting
from trust.models import Link


class Command(LastroCommand):
    help = "Find corroborations, conflicts and copies for the chunks that wait. `serve` does it unasked."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--site", required=True, metavar="ORG/SITE")

    def handle(self, *args: Any, **options: Any) -> None:
        site = find_site(options["site"])
        count = waiting(site.pk).count()
        link_now(site.pk)
        conflicts = still_open(Link.objects.of_tenant(site.pk)).count()
        self.stdout.write(f"Chunks linked: {count}. Open conflicts: {conflicts}.")
