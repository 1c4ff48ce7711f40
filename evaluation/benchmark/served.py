"""An HTTP client for the installation being benchmarked."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import httpx2

from evaluation.sets import Row, text_of


class Client:
    def __init__(self, address: str, key: str) -> None:
        self._http = httpx2.Client(
            base_url=f"{address}/api/v1/",
            headers={"Authorization": f"Bearer {key}"},
            timeout=300,
            trust_env=False,
        )
        self.stages: dict[str, list[float]] = defaultdict(list)

    def upload(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._post("documents", external_id=row["id"], title=row.get("title") or "", text=text_of(row))

    def upload_file(self, name: str, data: bytes) -> None:
        self._http.post("documents", files={"file": (name, data)}).raise_for_status()

    def ask(self, question: str) -> None:
        for stage, milliseconds in self._post("ask", question=question)["timings"].items():
            self.stages[stage].append(milliseconds)

    def pending(self, kind: str) -> int:
        return int(self._http.get("status").raise_for_status().json()[f"pending_{kind}"])

    def wait_for(self, kind: str) -> None:
        while self.pending(kind):
            time.sleep(0.5)

    def _post(self, path: str, **fields: Any) -> Any:
        return self._http.post(path, json=fields).raise_for_status().json()
