"""The MCP tools. Each takes and returns the same data as its REST route."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from rest_framework.serializers import Serializer

from assistant.check import check_text
from tenancy.viewer import Viewer
from web.api.answers import Question, answering
from web.api.search import SearchQuery, search_data
from web.api.verify import TextToVerify, checked_data
from web.waiting import while_client_waits

_THRESHOLD = {"type": "number", "minimum": 0, "maximum": 1, "description": "Use no passage below this trust."}


@dataclass(frozen=True)
class Tool:
    description: str
    serializer: type[Serializer[Any]]
    run: Callable[[Viewer, dict[str, Any]], Any]
    arguments: dict[str, dict[str, Any]]
    is_timed: bool = False  # it stops at the limit for checking a text, or when its client goes

    @property
    def input_schema(self) -> dict[str, Any]:
        required = [name for name, field in self.serializer().fields.items() if field.required]
        properties = self.arguments | {"trust_threshold": _THRESHOLD}
        return {"type": "object", "properties": properties, "required": required}

    def call(self, viewer: Viewer, arguments: dict[str, Any], environ: Mapping[str, Any]) -> Any:
        given = self.serializer(data=arguments)
        given.is_valid(raise_exception=True)
        with while_client_waits(environ, settings.LASTRO_CHECK_SECONDS) if self.is_timed else nullcontext():
            return self.run(viewer, dict(given.validated_data))


TOOLS = {
    "search": Tool(
        "Finds passages in the organization's documents, best first, each with a trust score from 0 to 1.",
        SearchQuery,
        search_data,
        {
            "query": {"type": "string", "description": "A question or keywords, in Portuguese or English."},
            "top_k": {"type": "integer", "minimum": 1, "maximum": 100, "default": 10},
        },
    ),
    "ask": Tool(
        "Answers a question from the organization's documents, with citations and every claim checked. "
        "A `status` of `abstained` means that it has no answer; the passages in `nearest`, if any, may help. "
        "Pass on its `notes` and `conflicts`.",
        Question,
        lambda viewer, given: answering(viewer, given)(None),
        {
            "question": {"type": "string"},
            "conversation_id": {"type": "string", "description": "An earlier answer's, for a follow-up."},
            "document_ids": {
                "type": "array",
                "items": {"type": "string"},
                "description": "Ask within these alone: each a `document_id` of a result or citation.",
            },
        },
    ),
    "verify": Tool(
        "Checks each claim of a text, and gives its verdict, its evidence and what the source says instead. "
        "An `unverified` claim was not checked, and `notes` says why.",
        TextToVerify,
        lambda viewer, given: checked_data(check_text(viewer, **given)),
        {
            "answer": {"type": "string", "description": "The text to check."},
            "sources": {
                "type": "array",
                "items": {"type": "string"},
                "description": "Texts to check it against. Leave it out for the organization's documents.",
            },
            "question": {"type": "string", "description": "What the text replies to."},
        },
        is_timed=True,
    ),
}
