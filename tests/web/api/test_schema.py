import pytest
from django.core.management import call_command
from drf_spectacular.generators import SchemaGenerator
from jsonschema import Draft4Validator

from web.api.examples import EXAMPLES
from web.api.schema import json_bodies

pytestmark = pytest.mark.any_model


@pytest.fixture(scope="module")
def schema():
    return as_json_schema(SchemaGenerator().get_schema(public=True))


def as_json_schema(node):
    """JSON Schema has no `nullable`."""
    if isinstance(node, list):
        return [as_json_schema(each) for each in node]
    if not isinstance(node, dict):
        return node
    converted = {name: as_json_schema(each) for name, each in node.items()}
    return {"anyOf": [converted, {"type": "null"}]} if node.get("nullable") else converted


def faults(schema, body, value):
    validator = Draft4Validator(body["schema"] | {"components": schema["components"]})
    return [error.message for error in validator.iter_errors(value)]


def test_the_schema_is_valid_and_made_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yml")
    assert "/v1/chat/completions" in (tmp_path / "schema.yml").read_text()


def test_every_body_has_an_example_that_fits_it(schema):
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            assert operation["description"], path
            for body in json_bodies(operation):
                assert faults(schema, body, body["example"]) == [], path


def test_the_example_requests_work_and_their_replies_fit_the_schema(schema, owner):
    owner.add(EXAMPLES["UploadRequest"]["text"])
    for path in ("documents", "search", "ask", "verify", "screen"):
        operation = schema["paths"][f"/api/v1/{path}"]["post"]
        for body, succeeds in ((next(json_bodies(operation))["example"], True), ({}, False)):
            response = owner.post(path, **body)
            assert (response.status_code < 300) == succeeds, path
            documented = operation["responses"][str(response.status_code)]["content"]["application/json"]
            assert faults(schema, documented, response.json()) == [], path
