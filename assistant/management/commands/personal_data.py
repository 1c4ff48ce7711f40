from dataclasses import asdict, replace
from typing import Any

from django.core.management.base import CommandError, CommandParser

from assistant.management.base import SiteCommand
from assistant.privacy.erasing import erase_person
from assistant.privacy.exporting import export
from assistant.privacy.subject import subject_of
from tenancy.viewer import Viewer


class Command(SiteCommand):
    help = "Export what one site keeps about a person, or erase it. Prints JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["export", "erase"])
        parser.add_argument("--site", required=True, metavar="ORG/SITE")
        parser.add_argument("--user", default="", help="their account, if they have one")
        parser.add_argument(
            "--identifier", action="append", help="their full name, CPF, address...; may be repeated"
        )
        parser.add_argument("--yes", action="store_true", help="confirm an erasure, which can't be undone")
        parser.set_defaults(group=None)

    def run(self, viewer: Viewer, options: dict[str, Any]) -> None:
        subject = subject_of(viewer, options["user"], options["identifier"] or [])
        if options["action"] == "export":
            self.print_json(export(subject))
        elif options["yes"]:
            erased = erase_person(subject)
            documents = [{"id": each.pk, "title": each.title} for each in erased.documents]
            self.print_json(asdict(replace(erased, documents=[])) | {"documents": documents})
        else:
            raise CommandError("An erasure can't be undone. Look at the export first, then add --yes.")
