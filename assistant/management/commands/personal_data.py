from typing import Any

from django.core.management.base import CommandError, CommandParser

from assistant.management.base import SiteCommand
from assistant.privacy.erasure import Uploads, erase_person
from assistant.privacy.export import export
from assistant.privacy.preview import preview
from assistant.privacy.subject import subject_of
from tenancy.viewer import Viewer


class Command(SiteCommand):
    help = "Export what one site keeps about a person, or erase it. Prints JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["export", "erase"])
        parser.add_argument("--site", required=True, metavar="ORG/SITE")
        parser.add_argument("--user", default="", help="their whole username, if they have an account")
        parser.add_argument(
            "--identifier", action="append", help="their full name, CPF, address...; may be repeated"
        )
        parser.add_argument(
            "--uploads",
            choices=Uploads.values,
            default=Uploads.UNVOUCHED.value,
            help="which to delete; default: those that no expert or staff vouched for",
        )
        parser.add_argument("--yes", action="store_true", help="erase; without it, show what would go")
        parser.set_defaults(group=None)

    def run(self, viewer: Viewer, options: dict[str, Any]) -> None:
        subject = subject_of(viewer, options["user"], options["identifier"] or [])
        if options["action"] == "export":
            self.print_json(export(subject))
        elif options["yes"]:
            erased = erase_person(subject, options["uploads"])
            listed = {
                name: [{"id": each.pk, "title": each.title} for each in getattr(erased, name)]
                for name in ("uploads_kept", "documents")
            }
            self.print_json(vars(erased) | listed)
        else:
            lines = "\n".join(preview(subject, options["uploads"]))
            raise CommandError(
                f"Nothing was erased yet.\n{lines}\nThis can't be undone. To go on, add --yes."
            )
