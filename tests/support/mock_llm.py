"""A local server that speaks OpenAI's protocol and replies as a test tells it to."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    trickles: bool = False  # sends a space now and then, and never the body


HANGS = Raw("", trickles=True)
PROMPT_TOKENS = 10_000  # more than any prompt's words, or the prompt would seem truncated


def completion(text, finish_reason="stop", prompt_tokens=PROMPT_TOKENS, **usage):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 10} | usage
    return Raw({"choices": [choice], "usage": usage})


def error(status, message="No.", retry_after=None, **details):
    headers = {"Retry-After": retry_after} if retry_after else {}
    return Raw({"error": {"message": message, **details}}, status, headers)


class MockLanguageModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.authorizations, self.script = [], [], [""]
        self.stopped = Event()

    def says(self, *replies):
        """Each is a text, a `Raw`, or a function from the request to either. The last one repeats."""
        self.script = list(replies)

    @property
    def prompts(self):
        return ["\n".join(message["content"] for message in sent["messages"]) for sent in self.requests]

    def reply_to(self, request):
        self.requests.append(request)
        reply = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Raw) else completion(reply)

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.authorizations.append(self.headers["Authorization"])
        reply = self.server.reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            while reply.trickles and not self.server.stopped.wait(0.05):
                self.wfile.write(b" ")
            self.wfile.write((reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def llm(settings):
    """The mock, configured as the keyless model `first`."""
    server = MockLanguageModel()
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    settings.OPENAI_BASE_URL, settings.LASTRO_LLM_MODELS = server.url, ["first"]
    yield server
    server.stop()
