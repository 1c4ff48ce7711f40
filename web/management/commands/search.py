import textwrap
from typing import Any

from django.core.management.base import CommandParser
from django.utils.timezone import localdate

from assistant.management.base import SiteCommand
from assistant.search import search
from tenancy.viewer import Viewer
from web.api.search import ResultsSerializer, SearchQuery
from web.management.terminal import source_line, validated


class Command(SiteCommand):
    help = "List a site's passages by relevance times trust."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", metavar="TEXT")
        parser.add_argument("--top-k", type=int, default=10, help="how many to list; default: 10")
        parser.add_argument("--trust-threshold", type=float, default=0, help="list no passage below this")
        super().add_arguments(parser)

    def run(self, viewer: Viewer, options: dict[str, Any]) -> None:
        given = {name: options[name] for name in ("query", "top_k", "trust_threshold")}
        found = search(viewer, **validated(SearchQuery, **given))
        if options["json"]:
            self.print_json(ResultsSerializer(found, context={"viewer": viewer}).data)
            return
        for number, hit in enumerate(found.results, 1):
            chunk, moment = hit.chunk, hit.chunk.document.published_at
            day = localdate(moment).isoformat() if moment else None
            line = source_line(str(chunk.document), chunk.location, chunk.trust_score, day)
            self.stdout.write(f"{number}. {line}, relevance {hit.relevance:.2f}")
            self.stdout.write(f"   {textwrap.shorten(hit.chunk.text, 200)}")
        self.stdout.write(f"Showing {len(found.results)} of {found.total} results.")
        if lower := found.suggestion:
            self.stdout.write(f"Lower the threshold to {lower.threshold} to see {lower.count} more.")
