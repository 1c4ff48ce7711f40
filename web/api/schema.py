"""What the OpenAPI schema needs beyond the serializers: errors, examples and the shape of JSON columns."""

from collections.abc import Iterator
from typing import Any

from trust.explanations import LABELS
from web.api.examples import EXAMPLES

Json = dict[str, Any]

_STRING, _INTEGER = {"type": "string"}, {"type": "integer"}
_OPTIONAL_STRING = {"type": "string", "nullable": True}
_ERRORS = {
    "400": "Bad input, with the field and the cause.",
    "401": "No key, or one that is unknown or revoked.",
    "403": "The key's role does not allow this.",
    "404": "It does not exist, or the key may not see it.",
    "413": "The request is over the limit.",
    "429": "The key is over its rate limit. See `Retry-After`.",
    "503": "Busy, or the database or the models are down. See `Retry-After`.",
    "507": "The server's disk is full.",
}


def _object(**properties: Any) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


_ERROR_BODIES = {
    "Error": _object(detail=_STRING),
    "FieldErrors": {"type": "object", "description": "The causes by field, or one `detail`."},
    "OpenAiError": _object(
        error=_object(message=_STRING, type=_STRING, param=_OPTIONAL_STRING, code=_OPTIONAL_STRING)
    ),
}
_BREAKDOWN = {
    "type": "object",
    "properties": {name: {"type": "number"} for name in LABELS} | {"last_calculated": _STRING},
}
_JSON_COLUMNS = {
    "trust_breakdown": _BREAKDOWN,
    "breakdown": _BREAKDOWN,
    "location": {"type": "object", "description": "Such as `page`, `line`, `row`, `slide` and `heading`."},
    "timings": {"type": "object", "additionalProperties": _INTEGER},
    "evidence": {"type": "array", "items": _object(n=_INTEGER, start=_INTEGER, end=_INTEGER, text=_STRING)},
}


def complete(result: Json, **context: Any) -> Json:
    """A postprocessing hook of drf-spectacular."""
    components = result["components"]["schemas"]
    components |= _ERROR_BODIES
    for component in components.values():
        for name, field in component.get("properties", {}).items():
            if name in _JSON_COLUMNS and "type" not in field:
                field |= _JSON_COLUMNS[name]
    for path, operations in result["paths"].items():
        for method, operation in operations.items():
            for status in _failures(path, method, operation):
                operation["responses"].setdefault(status, _error_response(path, status))
            for body in json_bodies(operation):
                if example := EXAMPLES.get(body["schema"].get("$ref", "").rpartition("/")[2]):
                    body["example"] = example
    return result


def json_bodies(operation: Json) -> Iterator[Json]:
    for message in (operation.get("requestBody", {}), *operation["responses"].values()):
        if body := message.get("content", {}).get("application/json"):
            yield body


def _failures(path: str, method: str, operation: Json) -> list[str]:
    keyed, writes, openai = "security" in operation, method != "get", path.startswith("/v1/")
    possible = {
        "400": writes or "parameters" in operation,
        "401": keyed,
        "403": "/admin/" in path or (writes and path.startswith(("/api/v1/documents", "/api/v1/chunks"))),
        "404": "{" in path or path.endswith(("/ask", "/api/ai/feedback")) or (openai and writes),
        "413": "requestBody" in operation,
        "429": keyed,
        "503": True,
        "507": writes,
    }
    return [status for status, may_happen in possible.items() if may_happen]


def _error_response(path: str, status: str) -> Json:
    name = (
        "OpenAiError" if path.startswith("/v1/") else "FieldErrors" if status in ("400", "413") else "Error"
    )
    body = {"schema": {"$ref": f"#/components/schemas/{name}"}}
    return {"description": _ERRORS[status], "content": {"application/json": body}}
