"""What the commands share."""

import json
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from inference import InferenceError
from tenancy.accounts import UnknownSite, find_site
from tenancy.viewer import Viewer
from trust.graph.connection import GraphUnavailable


class LastroCommand(BaseCommand):
    """Reports what an operator can put right as one line, without a traceback."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError("\n".join(error.messages)) from error
        except (UnknownSite, InferenceError, GraphUnavailable) as error:
            raise CommandError(error) from error


class SiteCommand(LastroCommand):
    group_help = "also read this group's documents; may be repeated"
    json_help = "print what the API returns"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--site", required=True, metavar="ORG/SITE")
        parser.add_argument("--group", action="append", help=self.group_help)
        parser.add_argument("--json", action="store_true", help=self.json_help)

    def handle(self, *args: Any, **options: Any) -> None:
        self.run(find_site(options["site"]).operator(*options["group"] or []), options)

    def run(self, viewer: Viewer, options: dict[str, Any]) -> None:
        raise NotImplementedError

    def print_json(self, data: Any) -> None:
        self.stdout.write(json.dumps(data, ensure_ascii=False, indent=2, default=str))
