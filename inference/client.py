"""Reaching the model process, or starting a private one for a command that runs without `serve`."""

import atexit
import math
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

from django.conf import settings

from inference.protocol import Failure, Item, Kind, ListLoaded, Model, Run

_background = ContextVar("background", default=False)
_tenant = ContextVar("tenant", default="")
_deadline = ContextVar("deadline", default=math.inf)
_is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=lambda: False)
_noted: ContextVar[tuple[Kind, list[Item]] | None] = ContextVar("noted", default=None)
_RESTART_SECONDS = 120
_LOOK_AGAIN_SECONDS = 0.25
_OUT_OF_TIME = "The models ran out of time."


class InferenceError(Exception):
    """A model could not be reached, loaded or run."""


class InferenceTimeout(InferenceError):
    """The time that `time_limit` allowed ran out, or nobody waits for the result any more."""


@contextmanager
def in_background() -> Iterator[None]:
    """Calls in this block have a lower priority than calls made for people's questions."""
    token = _background.set(True)
    try:
        yield
    finally:
        _background.reset(token)


@contextmanager
def on_behalf_of(tenant: object) -> Iterator[None]:
    """Calls in this block count towards the tenant's share of the models' time."""
    token = _tenant.set(str(tenant))
    try:
        yield
    finally:
        _tenant.reset(token)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Calls in this block raise InferenceTimeout once the seconds have passed, or an outer limit has."""
    own = math.inf if seconds is None else time.monotonic() + seconds
    token = _deadline.set(min(own, _deadline.get()))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def until_abandoned(is_abandoned: Callable[[], bool]) -> Iterator[None]:
    """In this block the time is up once `is_abandoned()` is true. It is asked often, so it must be quick."""
    token = _is_abandoned.set(is_abandoned)
    try:
        yield
    finally:
        _is_abandoned.reset(token)


def seconds_left() -> float:
    """Infinite where there is no limit, and 0 once the time is up."""
    return 0 if _is_abandoned.get()() else max(0, _deadline.get() - time.monotonic())


def check_time() -> None:
    """Raises InferenceTimeout once the time is up. Long work between calls to the models does this too."""
    if not seconds_left():
        raise InferenceTimeout(_OUT_OF_TIME)


@contextmanager
def noting_inputs(kind: Kind) -> Iterator[list[Item]]:
    """Yields a list of the inputs that the block sends to models of one kind, for timing a baseline."""
    inputs: list[Item] = []
    token = _noted.set((kind, inputs))
    try:
        yield inputs
    finally:
        _noted.reset(token)


def run(model: Model, items: list[Item]) -> Any:
    if (noted := _noted.get()) and noted[0] == model.kind:
        noted[1].extend(items)
    return _send(Run(model, items, _background.get(), _tenant.get()))


def loaded_models() -> set[Model]:
    return set(_send(ListLoaded()))


def is_listening() -> bool:
    """Whether a shared model process is there."""
    try:
        Client(settings.LASTRO_MODEL_SOCKET).close()
    except OSError:
        return False
    return True


def _send(request: Run | ListLoaded) -> Any:
    try:
        try:
            reply = _exchange(request)
        except (EOFError, ConnectionResetError, BrokenPipeError):
            reply = _exchange(request)  # `serve` stopped, or restarted the models, in mid-request
    except (EOFError, OSError) as error:
        raise InferenceError("The model process is not running.") from error
    if isinstance(reply, Failure):
        raise InferenceError(reply.message)
    return reply


def _exchange(request: Run | ListLoaded) -> Any:
    with _connect() as connection:
        check_time()
        connection.send(request)
        while not connection.poll(min(seconds_left(), _LOOK_AGAIN_SECONDS)):
            check_time()
        return connection.recv()


def _connect() -> Connection:
    give_up = time.monotonic() + _RESTART_SECONDS
    while True:
        try:
            return Client(settings.LASTRO_MODEL_SOCKET)
        except OSError:
            # Each process of `serve` would otherwise load a copy of its own while the shared one restarts.
            if not settings.LASTRO_SUPERVISED:
                return _private_server.connect()
            # The file is there for as long as `serve` means to run the models.
            if time.monotonic() >= give_up or not Path(settings.LASTRO_MODEL_SOCKET).exists():
                raise
        check_time()
        time.sleep(0.1)


class _PrivateServer:
    """A model process that ends with this one."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._socket = ""
        self._starting = threading.Lock()

    def connect(self) -> Connection:
        with self._starting:
            if self._process is None or self._process.poll() is not None:
                self._process = self._start()
            while self._process.poll() is None:
                with suppress(OSError):
                    return Client(self._socket)
                check_time()
                time.sleep(0.1)
        raise InferenceError("The model process could not start.")

    def _start(self) -> subprocess.Popen[bytes]:
        folder = tempfile.mkdtemp(prefix="lastro-", dir="/tmp")  # TMPDIR may be too long for a socket
        self._socket = str(Path(folder, "models.sock"))
        command = [sys.executable, "-P", "-m", "inference.server", self._socket, "--until-input-ends"]
        search_path = os.pathsep.join(filter(None, [str(settings.BASE_DIR), os.environ.get("PYTHONPATH")]))
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": search_path, "LASTRO_CACHE": str(settings.LASTRO_CACHE)},
            start_new_session=True,
        )
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        atexit.register(process.wait)
        atexit.register(process.kill)
        return process


_private_server = _PrivateServer()
