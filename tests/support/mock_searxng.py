"""A local stand-in for SearXNG's search API (https://docs.searxng.org/dev/search_api.html).

Take the `searxng` fixture, give it results with `add`, and read what it was asked in `requests`.
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


class MockSearxng(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.formats = ["html", "json"]
        self.results, self.unresponsive_engines, self.requests = [], [], []
        self.forced = None  # (status, headers, body), sent in place of the real reply
        self.answering = threading.Event()  # clear it to make the server hang
        self.answering.set()

    def add(self, url, title, content, published=None):
        found = {"url": url, "title": title, "content": content, "publishedDate": published}
        rank = len(self.results) + 1
        self.results.append(found | {"engine": "brave", "category": "general", "score": 1 / rank})

    def reply(self, path, form):
        if path not in ("/", "/search"):
            return 404, {}, b"Not Found"
        if form.get("format", "html") not in self.formats:
            return 403, {}, b"Forbidden"
        if form.get("format") != "json":
            return 200, {"Content-Type": "text/html"}, b"<!DOCTYPE html>"
        headers = {"Content-Type": "application/json"}
        if not form.get("q"):
            return 400, headers, b'{"error": "No query"}'
        body = {name: [] for name in ("answers", "corrections", "infoboxes", "suggestions")}
        body |= {
            "query": form["q"],
            "results": self.results,
            "unresponsive_engines": self.unresponsive_engines,
        }
        return 200, headers, json.dumps(body).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        address, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        form = dict(parse_qsl(address.query) + parse_qsl(sent.decode()))
        self.server.requests.append({"path": address.path, **form})
        self.server.answering.wait()
        status, headers, body = self.server.forced or self.server.reply(address.path, form)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@pytest.fixture
def searxng(settings):
    with MockSearxng() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.LASTRO_SEARXNG_URL = server.url
        yield server
        server.answering.set()
        server.shutdown()
