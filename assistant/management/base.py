"""What the commands share."""

import json
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rest_framework.serializers import Serializer

from assistant.evaluation.sets import BadSet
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
        except (UnknownSite, BadSet, InferenceError, GraphUnavailable) as error:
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


def validated(serializer: type[Serializer[Any]], **given: Any) -> dict[str, Any]:
    """The API's checks, so that a terminal accepts and refuses the same."""
    checked = serializer(data=given)
    if not checked.is_valid():
        raise CommandError("; ".join(f"{name}: {causes[0]}" for name, causes in checked.errors.items()))
    return dict(checked.validated_data)


def source_line(title: str, location: dict[str, Any], trust_score: float) -> str:
    place = ", ".join(
        str(value) if name == "heading" else f"{name} {value}" for name, value in location.items()
    )
    return f"{title} ({place}), trust {trust_score:.2f}"
