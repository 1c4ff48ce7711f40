"""An HTTP client for the installation being benchmarked."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import httpx2

from evaluation.sets import Row, text_of


class Refused(Exception):
    """The server is busy, or the key is over its rate limit."""

    def __init__(self, reply: httpx2.Response) -> None:
        super().__init__(f"{reply.status_code}: {reply.text}")
        self.seconds = float(reply.headers.get("Retry-After", 1))


class Client:
    def __init__(self, address: str, key: str) -> None:
        self._http = httpx2.Client(
            base_url=f"{address}/api/v1/",
            headers={"Authorization": f"Bearer {key}"},
            timeout=300,
            limits=httpx2.Limits(keepalive_expiry=1),  # gunicorn closes an idle connection after two seconds
            trust_env=False,
        )
        self.stages: dict[str, list[float]] = defaultdict(list)

    def upload(self, rows: Iterable[Row]) -> list[str]:
        """Returns the documents' ids."""
        uploads = ({"external_id": r["id"], "title": r.get("title") or "", "text": text_of(r)} for r in rows)
        return [self._send("POST", "documents", json=each)["id"] for each in uploads]

    def upload_file(self, name: str, data: bytes) -> str:
        return str(self._send("POST", "documents", files={"file": (name, data)})["id"])

    def is_ready(self, document_id: str) -> bool:
        document = self._send("GET", f"documents/{document_id}")
        if document["status"] == "failed":
            raise RuntimeError(f"An upload failed: {document['error']}")
        return bool(document["status"] == "ready")

    def ask(self, question: str) -> None:
        for stage, milliseconds in self._send("POST", "ask", json={"question": question})["timings"].items():
            self.stages[stage].append(milliseconds)

    def pending(self, kind: str) -> int:
        return int(self._send("GET", "status")[f"pending_{kind}"])

    def wait_for(self, kind: str) -> None:
        while self.pending(kind):
            time.sleep(0.5)

    def _send(self, method: str, path: str, **content: Any) -> Any:
        reply = self._http.request(method, path, **content)
        if reply.status_code in (429, 503):
            raise Refused(reply)
        return reply.raise_for_status().json()
