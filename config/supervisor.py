"""Keeping the processes of `serve` alive, and ending them together."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from config import processes
from config.errors import LaunchError
from config.postgres import EmbeddedPostgres

_STOP_SECONDS = 2  # an unfinished task is taken up again on the next start
_STEADY_SECONDS = 60
_LONGEST_PAUSE = 30


@dataclass
class _Child:
    command: tuple[str, ...]
    on_restart: Callable[[], object]
    process: subprocess.Popen[bytes] | None = None
    starts_at: float = field(default_factory=time.monotonic)
    pause: float = 0


class Supervisor:
    def __init__(self, postgres: EmbeddedPostgres | None) -> None:
        self._postgres = postgres
        self._children: dict[str, _Child] = {}

    def start(self, name: str, *command: str, on_restart: Callable[[], object] = lambda: None) -> None:
        self._children[name] = _Child(command, on_restart, processes.start_module(*command))

    def wait_until(self, done: Callable[[], bool]) -> None:
        """While starting up, a process that ends is an error: it would only end again."""
        while not done():
            for name, child in self._children.items():
                if child.process and child.process.poll() is not None:
                    raise LaunchError(f"The {name} could not start (status {child.process.returncode}).")
            time.sleep(0.1)

    def watch(self, done: Callable[[], bool] = lambda: False) -> None:
        while not done():
            if self._postgres and self._postgres.has_died():
                processes.report("PostgreSQL ended. Starting it again.")
                self._postgres.ensure_running()
            for name, child in self._children.items():
                self._revive(name, child)
            time.sleep(0.5)

    def stop(self) -> None:
        running = [child.process for child in self._children.values() if child.process]
        for process in running:
            process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        for process in running:
            processes.finish(process, timeout=max(0, deadline - time.monotonic()))

    def _revive(self, name: str, child: _Child) -> None:
        now = time.monotonic()
        if child.process and child.process.poll() is not None:
            status = processes.finish(child.process)
            processes.report(f"The {name} ended (status {status}). Starting it again.")
            child.pause = (
                0 if now - child.starts_at > _STEADY_SECONDS else min(2 * child.pause + 1, _LONGEST_PAUSE)
            )
            child.process, child.starts_at = None, now + child.pause
        if child.process is None and now >= child.starts_at:
            child.process = processes.start_module(*child.command)
            child.on_restart()
