import time
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from assistant.documents.locks import exclusively
from assistant.documents.upkeep import GRAPH_LOCK
from assistant.management.base import LastroCommand
from tenancy.accounts import find_site
from tenancy.models import Site
from trust.graph import mirror


class Command(LastroCommand):
    help = "Rebuild the Neo4j mirror from PostgreSQL. Nodes that Lastro did not write are left alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--site", metavar="ORG/SITE", help="rebuild this site alone")

    def handle(self, *args: Any, site: str | None, **options: Any) -> None:
        sites = [find_site(site)] if site else list(Site.objects.select_related("organization"))
        if not settings.NEO4J_URI:
            raise CommandError("There is no mirror to rebuild: set NEO4J_URI, NEO4J_USER and NEO4J_PASSWORD.")
        while not _rebuild(sites):
            time.sleep(0.5)
        self.stdout.write(f"The graph is up to date. Sites rebuilt: {len(sites)}.")


def _rebuild(sites: list[Site]) -> bool:
    """Rebuilds the sites' graph, or returns False if a worker is writing to it."""
    with exclusively(GRAPH_LOCK) as alone:
        if alone:
            for site in sites:
                mirror.start_over(site)
            mirror.drain()
    return alone
