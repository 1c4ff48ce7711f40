import os
import socket
import threading
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import DatabaseError, connections

import inference
from assistant.demo import load_demo
from assistant.ingestion import pending_jobs
from config import database, locks, sign_in
from config.errors import LaunchError
from config.processes import report
from config.supervisor import Supervisor
from retrieval import spaces
from tenancy.accounts import ensure_first_site

_DEMO_SECONDS = 180  # past this, the backlog is the operator's own and can finish while serving


class Command(BaseCommand):
    help = "Start the database, the models, the task worker and the web server. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on; default: 127.0.0.1"
        )
        parser.add_argument("--demo", action="store_true", help="load a small sample company")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        with ExitStack() as started:
            started.enter_context(_only_server(address))
            _require_free_port(host, port)
            supervisor = Supervisor(database.embedded())
            started.enter_context(database.available())
            started.callback(supervisor.stop)

            _start_models(supervisor, started)
            database.prepare()
            models = _load_models()
            for notice in spaces.notices():
                report(notice)
            operator, how_to_sign_in = sign_in.operator()
            supervisor.wait_until(models.done)
            if error := models.exception():
                raise LaunchError(str(error))

            supervisor.start("task worker", "config.child", "worker")
            supervisor.start("scheduler", "config.child", "beat")
            if demo:
                _load_demo(supervisor, operator)
            else:
                ensure_first_site(operator)
            connections.close_all()

            supervisor.start("web server", "config.child", "web", address)
            supervisor.wait_until(lambda: _answers(host, port))
            self.stdout.write(f"Lastro is ready at http://{address}/\n{how_to_sign_in}")
            self.stdout.flush()
            supervisor.watch()


@contextmanager
def _only_server(address: str) -> Iterator[None]:
    path = settings.LASTRO_HOME / "run" / "serve.lock"
    with ExitStack() as held:
        try:
            held.enter_context(locks.hold(path, wait=False))
        except BlockingIOError:
            raise LaunchError(
                f"Lastro is already running on {settings.LASTRO_HOME}, {path.read_text()}. "
                "Stop it first, or set another LASTRO_HOME."
            ) from None
        path.write_text(f"at http://{address}/ (process {os.getpid()})")
        yield


def _require_free_port(host: str, port: int) -> None:
    if not 0 < port < 2**16:
        raise LaunchError("--port must be between 1 and 65535.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise LaunchError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port or --host."
        ) from error


def _start_models(supervisor: Supervisor, started: ExitStack) -> None:
    if not (os.environ.get("LASTRO_MODEL_SOCKET") and inference.is_listening()):
        # Callers wait while the file exists. Once it is gone, a running task gives up in good order.
        path = Path(settings.LASTRO_MODEL_SOCKET)
        path.touch(mode=0o600)
        started.callback(path.unlink, missing_ok=True)
        command = ["inference.server", str(path), "--until-input-ends"]
        supervisor.start("model process", *command, on_restart=_reload_models)


def _load_models() -> Future[None]:
    """In a thread, so that the other processes are watched meanwhile."""
    loaded: Future[None] = Future()

    def load() -> None:
        search_model = ""
        with suppress(DatabaseError):  # the database may be restarting too
            search_model = spaces.active_model()
        connections.close_all()
        try:
            inference.warm_up(report, search_model)
            loaded.set_result(None)
        except inference.InferenceError as error:
            loaded.set_exception(error)

    threading.Thread(target=load, daemon=True).start()
    return loaded


def _reload_models() -> None:
    _load_models().add_done_callback(lambda done: report(str(done.exception() or "The models are back.")))


def _load_demo(supervisor: Supervisor, operator: str) -> None:
    report("Loading the sample company")
    add_sample(load_demo(operator).operator())
    deadline = time.monotonic() + _DEMO_SECONDS
    supervisor.watch(lambda: pending_jobs() == 0 or time.monotonic() > deadline)


def _answers(host: str, port: int) -> bool:
    server = HTTPConnection(host, port, timeout=2)
    try:
        server.request("GET", "/healthz", headers={"Host": "localhost"})
        server.getresponse()
    except (OSError, HTTPException):
        return False
    finally:
        server.close()
    return True
