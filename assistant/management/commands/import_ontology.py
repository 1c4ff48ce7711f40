from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from assistant.documents.upkeep import follow_inputs
from assistant.management.base import LastroCommand
from tenancy.accounts import find_site
from trust.graph.queries import concepts_in_graph
from trust.imports import concepts_in_csv, import_concepts

_FIELDS = ("name", "aliases", "definition")


class Command(LastroCommand):
    help = "Add concepts to the ontology of a site's organization, from a CSV file or from Neo4j."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--site", required=True, metavar="ORG/SITE")
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--csv", type=Path, metavar="FILE")
        source.add_argument("--neo4j", metavar="LABEL", help="the label of the nodes that are concepts")
        for field in _FIELDS:
            parser.add_argument(f"--{field}", default=field, metavar="PROPERTY", help="with --neo4j")

    def handle(self, *args: Any, site: str, csv: Path | None, neo4j: str, **options: Any) -> None:
        try:
            operator = find_site(site).operator()
            properties = {field: options[field] for field in _FIELDS}
            rows = concepts_in_csv(csv.read_bytes()) if csv else concepts_in_graph(neo4j, properties)
            self.stdout.write(f"Concepts imported: {import_concepts(operator, rows)}.")
            follow_inputs(operator.organization_id)
        except OSError as error:
            raise CommandError(error) from error
