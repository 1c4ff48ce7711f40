from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from assistant.management.base import SiteCommand
from tenancy.viewer import Viewer
from web.dashboards.regression_set import NothingToExport, regression_set


class Command(SiteCommand):
    help = "Write a site's documents and its rated and reviewed questions to a folder that `evaluate` reads."
    json_help = "print each file's number of rows as JSON"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
        super().add_arguments(parser)

    def run(self, viewer: Viewer, options: dict[str, Any]) -> None:
        folder: Path = options["folder"]
        try:
            if folder.exists() and any(folder.iterdir()):
                raise CommandError(f"{folder} is not empty. Name a new folder.")
            files = regression_set(viewer)
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
        except NothingToExport as error:
            raise CommandError("This site has no documents with rated or reviewed questions yet.") from error
        except OSError as error:
            raise CommandError(f"{folder}: {error.strerror}") from error
        rows = {name: text.count("\n") for name, text in files.items()}
        if options["json"]:
            self.print_json(rows)
        else:
            self.stdout.write("\n".join(f"{folder / name}: {number}" for name, number in rows.items()))
