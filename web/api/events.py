"""Server-sent events: progress while work runs, then its result."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextvars import Context, copy_context
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from django.db import connections
from django.http import StreamingHttpResponse
from rest_framework.utils.encoders import JSONEncoder

from assistant.answer.types.stopwatch import Progress
from web.api.base import reported

EVENT_STREAM = "text/event-stream"
EVENT_SCHEMA = {"type": "object", "properties": {"event": {"type": "string"}, "data": {"type": "string"}}}
KEEP_ALIVE_SECONDS = 10.0

Work = Callable[[Progress | None], Any]


@dataclass(frozen=True)
class Event:
    """An event named `progress`, `answer` or `error`. One with no name only keeps the connection open."""

    name: str = ""
    data: Any = None

    def __str__(self) -> str:
        if not self.name:
            return ": keep-alive\n\n"
        return f"event: {self.name}\ndata: {json.dumps(self.data, cls=JSONEncoder)}\n\n"


def events(work: Work) -> Iterator[Event]:
    """Runs `work(progress)` in a thread. The last event is `answer`, with what it returns, or `error`."""
    return _events(work, copy_context())


def event_response(stream: Iterable[Event | str]) -> StreamingHttpResponse:
    """Streams events as a response. A string is sent as it is, for protocols with their own frames."""
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse((str(event) for event in stream), content_type=EVENT_STREAM, headers=headers)


def _events(work: Work, context: Context) -> Iterator[Event]:
    queue: SimpleQueue[Event] = SimpleQueue()
    thread = Thread(target=context.run, args=(_run, work, queue), daemon=True)
    thread.start()
    try:
        event = Event()
        while event.name not in ("answer", "error"):
            try:
                event = queue.get(timeout=KEEP_ALIVE_SECONDS)
            except Empty:
                event = Event()
            yield event
    finally:
        # Wait even if the client left, so that the server's thread count bounds the work under way.
        thread.join()


def _run(work: Work, queue: SimpleQueue[Event]) -> None:
    try:
        queue.put(Event("answer", work(lambda stage: queue.put(Event("progress", {"stage": stage})))))
    except Exception as error:
        known = reported(error)
        queue.put(Event("error", {"status": known.status_code, "detail": known.detail}))
    finally:
        connections.close_all()  # Django closes only the request thread's connections
