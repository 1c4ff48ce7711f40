"""The MCP endpoint. `web.api.mcp_server` speaks the protocol."""

from django.http import HttpResponse
from django.utils.module_loading import import_string
from rest_framework.request import Request

from web.api.base import ApiView
from web.api.verify import Verify

# Loaded on the first call: the SDK would add a second and 30 MB to every command and worker.
_SERVER = "web.api.mcp_server.respond"


class Mcp(ApiView):
    """The Model Context Protocol. It keeps no session, so there is nothing to GET or DELETE."""

    http_method_names = ["post"]
    largest_body = Verify.largest_body
    schema = None

    def post(self, request: Request) -> HttpResponse:
        return import_string(_SERVER)(self.viewer, request)
