"""Keeping the processes of `serve`, or of one role, alive, and ending them together."""

import logging
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from django.conf import settings

from config.runtime import locks, processes
from config.runtime.errors import LaunchError
from config.runtime.postgres import EmbeddedPostgres

logger = logging.getLogger(__name__)

_STOP_SECONDS = 2  # an unfinished task is taken up again on the next start
_STEADY_SECONDS = 60
_LONGEST_PAUSE = 10
_PAUSE_LOCK = "run/pause.lock"


def pausing() -> AbstractContextManager[int]:
    """During the block, this home's supervisors keep whatever uses the database stopped."""
    return locks.hold(settings.LASTRO_HOME / _PAUSE_LOCK)


@dataclass
class _Child:
    command: tuple[str, ...]
    on_restart: Callable[[], object]
    uses_database: bool
    process: subprocess.Popen[bytes] | None = None
    starts_at: float = field(default_factory=time.monotonic)
    pause: float = 0


class Supervisor:
    def __init__(self, postgres: EmbeddedPostgres | None) -> None:
        self._postgres = postgres
        self._children: dict[str, _Child] = {}

    def start(
        self,
        name: str,
        *command: str,
        on_restart: Callable[[], object] = lambda: None,
        uses_database: bool = True,
    ) -> None:
        self._children[name] = _Child(command, on_restart, uses_database, processes.start_module(*command))

    def wait_until(self, done: Callable[[], bool]) -> None:
        """Waits until `done()`. Raises LaunchError if a child ends, as a restart would fail the same way."""
        while not done():
            for name, child in self._children.items():
                if child.process and child.process.poll() is not None:
                    raise LaunchError(f"The {name} could not start (status {child.process.returncode}).")
            time.sleep(0.1)

    def watch(self, done: Callable[[], bool] = lambda: False) -> None:
        while not done():
            self._revive_postgres()
            if locks.is_held(settings.LASTRO_HOME / _PAUSE_LOCK, shared=True):
                _end(child for child in self._children.values() if child.uses_database)
            else:
                for name, child in self._children.items():
                    self._revive(name, child)
            time.sleep(0.5)

    def stop(self) -> None:
        _end(self._children.values())

    def _revive_postgres(self) -> None:
        if self._postgres and self._postgres.has_died():
            logger.warning("PostgreSQL ended. Starting it again.")
            try:
                self._postgres.ensure_running()
            except (LaunchError, OSError) as error:  # as on a full disk; requests get a 503 meanwhile
                logger.error("%s", error)
                time.sleep(_LONGEST_PAUSE)

    def _revive(self, name: str, child: _Child) -> None:
        now = time.monotonic()
        if child.process and child.process.poll() is not None:
            status = processes.finish(child.process)
            logger.warning("The %s ended (status %s). Starting it again.", name, status)
            child.pause = (
                0 if now - child.starts_at > _STEADY_SECONDS else min(2 * child.pause + 1, _LONGEST_PAUSE)
            )
            child.process, child.starts_at = None, now + child.pause
        if child.process is None and now >= child.starts_at:
            child.process = processes.start_module(*child.command)
            child.on_restart()


def _end(children: Iterable[_Child]) -> None:
    running = [(child, child.process) for child in children if child.process]
    for _, process in running:
        process.terminate()
    deadline = time.monotonic() + _STOP_SECONDS
    for child, process in running:
        processes.finish(process, timeout=max(0, deadline - time.monotonic()))
        child.process = None
