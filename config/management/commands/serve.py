import os
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

import inference
from assistant.documents.links import is_linking
from assistant.ingest import pending_jobs
from config.runtime import database, first_password, locks, roles
from config.runtime.errors import LaunchError
from config.runtime.processes import report
from config.runtime.supervisor import Supervisor
from feedback.sample import add_sample
from tenancy.accounts import ensure_first_site
from web.demo import load_demo

_DEMO_SECONDS = 180  # the longest wait for the demo's documents; any backlog finishes while serving


class Command(BaseCommand):
    help = "Start the database, the models, the task worker and the web server. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        roles.add_address_options(parser)
        parser.add_argument("--demo", action="store_true", help="load a small sample company")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        address = roles.address(host, port)
        os.environ["LASTRO_SERVED_AT"] = f"http://{address}"  # for the links that its workers mail
        with _only_server(address):
            roles.require_free_port(host, port)
            with roles.supervised() as started:
                if not (os.environ.get("LASTRO_MODEL_SOCKET") and inference.is_listening()):
                    started.start_models()
                database.prepare()
                operator, how_to_sign_in = first_password.operator(demo)
                started.wait_for_models()
                started.start_worker()
                started.start_beat()
                if demo:
                    _load_demo(started.supervisor, operator)
                else:
                    ensure_first_site(operator)
                started.start_web(host, port)
                self.stdout.write(f"Lastro is ready at http://{address}/\n{how_to_sign_in}")
                self.stdout.flush()
                started.keep_alive()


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


def _load_demo(supervisor: Supervisor, operator: str) -> None:
    report("Loading the sample company")
    add_sample(load_demo(operator).operator())
    deadline = time.monotonic() + _DEMO_SECONDS
    supervisor.watch(lambda: not (pending_jobs() or is_linking()) or time.monotonic() > deadline)
