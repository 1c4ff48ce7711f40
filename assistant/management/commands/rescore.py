from typing import Any

from django.core.management.base import CommandParser

from assistant.documents.descriptions import describe_stored
from assistant.documents.versions import read_again, read_earlier
from assistant.management.base import LastroCommand
from tenancy.accounts import find_site
from tenancy.models import Site
from trust.upkeep import finish_rescoring, rescore_daily, rescore_site


class Command(LastroCommand):
    help = "Score every chunk again, with its age and use as they are today."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--site", metavar="ORG/SITE", help="only this site")
        parser.add_argument("--daily", action="store_true", help="only the chunks that the daily job takes")

    def handle(self, *args: Any, **options: Any) -> None:
        sites = [find_site(options["site"])] if options["site"] else list(Site.objects.all())
        for site in sites:
            describe_stored(site_id=site.pk)
            for revision in read_earlier().filter(site=site):
                read_again(revision.pk)
            finish_rescoring(site.pk)
            count = rescore_daily(site.pk) if options["daily"] else rescore_site(site.pk)
            self.stdout.write(f"{site}: {count} scored again")
