"""Starting each of Lastro's processes: all of them for `serve`, or one for the command of its name."""

import logging
import os
import socket
import tempfile
import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connections

import inference
from config.fitted_files import load_fitted_files
from config.runtime import database
from config.runtime.errors import LaunchError
from config.runtime.processes import report
from config.runtime.supervisor import Supervisor
from retrieval import spaces

logger = logging.getLogger(__name__)

_MEMORY = Path("/dev/shm")


class Roles:
    def __init__(self, started: ExitStack) -> None:
        self._started = started
        started.enter_context(database.available())
        self.supervisor = Supervisor(database.embedded())
        self._folders = started.enter_context(ExitStack())  # removed once the processes have ended
        started.callback(self.supervisor.stop)

    def start_models(self) -> None:
        # Callers wait for the models while this file exists. Once it is gone, they give up cleanly.
        path = Path(settings.LASTRO_MODEL_SOCKET)
        path.touch(mode=0o600)
        self._started.callback(path.unlink, missing_ok=True)
        os.environ["LASTRO_CACHE"] = str(settings.LASTRO_CACHE)  # the process reads no settings
        command = ["inference.server", str(path), "--until-input-ends"]
        self.supervisor.start("model process", *command, on_restart=_reload_models, uses_database=False)

    def wait_for_models(self) -> None:
        models = _load_models()
        for notice in spaces.notices():
            report(notice)
        self.supervisor.wait_until(models.done)
        if error := models.exception():
            raise LaunchError(str(error))

    def start_worker(self, *options: str) -> None:
        self.supervisor.start("task worker", "config.runtime.child", "worker", *options)

    def start_beat(self) -> None:
        self.supervisor.start("scheduler", "config.runtime.child", "beat")

    def start_web(self, host: str, port: int) -> None:
        """Starts the web server, and returns once it answers a request."""
        # Counters are mapped files, and writing to one on a full disk would kill the process.
        folder = tempfile.TemporaryDirectory(prefix="lastro-", dir=_MEMORY if _MEMORY.is_dir() else None)
        counters = self._folders.enter_context(folder)
        self.supervisor.start("web server", "config.runtime.child", "web", address(host, port), counters)
        self.supervisor.wait_until(lambda: _answers(host, port))

    def keep_alive(self) -> None:
        connections.close_all()
        self.supervisor.watch()


@contextmanager
def supervised() -> Iterator[Roles]:
    """Yields a `Roles`, and stops every process that it started when the block ends."""
    with ExitStack() as started:
        yield Roles(started)


def add_address_options(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; default: 127.0.0.1")


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def require_free_port(host: str, port: int) -> None:
    if not 0 < port < 2**16:
        raise LaunchError("--port must be between 1 and 65535.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise LaunchError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port or --host."
        ) from error


def _load_models() -> Future[None]:
    """Loads the models and fitted files in a thread, so that the processes can be watched meanwhile."""
    loaded: Future[None] = Future()

    def load() -> None:
        search_model = ""
        with suppress(DatabaseError):  # the database may be restarting too
            search_model = spaces.active_model()
        connections.close_all()
        try:
            inference.warm_up(report, search_model)
            load_fitted_files()
            loaded.set_result(None)
        except inference.InferenceError as error:
            loaded.set_exception(error)

    threading.Thread(target=load, daemon=True).start()
    return loaded


def _reload_models() -> None:
    _load_models().add_done_callback(
        lambda done: logger.warning("%s", done.exception() or "The models are back.")
    )


def _answers(host: str, port: int) -> bool:
    server = HTTPConnection(host, port, timeout=5)
    try:
        server.request("GET", "/healthz", headers={"Host": "localhost"})
        server.getresponse()
    except (OSError, HTTPException):
        return False
    finally:
        server.close()
    return True
