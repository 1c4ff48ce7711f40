"""The real thing: `serve` and other commands as separate processes, on the embedded database."""

import re
import signal
import socket

import psutil
import pytest

from tests.support.installation import Installation, eventually
from tests.support.model_process import WORD_BACKEND, models_on

pytestmark = pytest.mark.slow


@pytest.fixture
def lastro(tmp_path, settings):
    """On the word back end, since these tests start it often. `test_roles` starts the real models."""
    with Installation(tmp_path, **models_on(WORD_BACKEND, settings)) as installation:
        yield installation


def create_key(lastro, user):
    return lastro.start("create_key", "--org", "acme", "--site", "hq", "--user", user, "--role", "admin")


def test_a_life_of_starts_crashes_and_stops(lastro):
    server, sign_in = lastro.serve()
    assert re.search(r"with the password \S{12,}", sign_in)
    assert lastro.call("/healthz")[0] == 200
    assert lastro.call("/static/admin/css/base.css")[0] == 200
    [key] = create_key(lastro, "ana").communicate()[0].splitlines()
    lastro.upload(key, "The boiler is serviced every March by Oliveira Heating.")

    status, _, errors = lastro.run("serve", "--port", "1")
    assert status == 1
    assert "already running" in errors

    for child in psutil.Process(server.pid).children():
        child.kill()
    eventually(lambda: lastro.call("/healthz")[0] == 200)
    lastro.upload(key, "Bicycles are parked behind the canteen.")

    server.kill()
    eventually(lambda: not lastro.processes())
    server, sign_in_again = lastro.serve()
    assert sign_in_again == sign_in
    assert "Oliveira" in lastro.call("/api/v1/search", key, {"query": "Who services the boiler?"})[1]
    assert lastro.run("doctor")[0] == 0

    server.send_signal(signal.SIGTERM)
    assert server.wait() == 0
    eventually(lambda: not lastro.processes())
    assert not lastro.database_is_running()


def test_commands_at_once_share_one_new_database_and_stop_it(lastro):
    commands = [create_key(lastro, user) for user in ("ana", "rui")]
    outputs = [command.communicate()[0] for command in commands]
    assert [command.returncode for command in commands] == [0, 0]
    assert [len(output.split()) for output in outputs] == [1, 1]
    assert not lastro.database_is_running()


def test_an_interruption_while_starting_leaves_nothing_running(lastro):
    server = lastro.start("serve", "--port", str(lastro.port))
    eventually(lambda: lastro.database_is_running() and len(lastro.processes()) > 1)
    server.send_signal(signal.SIGINT)
    assert server.wait() == 0
    assert not lastro.processes()
    assert not lastro.database_is_running()


def test_a_busy_port_is_refused_before_anything_starts(lastro):
    with socket.create_server(("127.0.0.1", lastro.port)):
        status, _, errors = lastro.run("serve", "--port", str(lastro.port))
    assert status == 1
    assert f"port {lastro.port}" in errors
    assert not (lastro.home / "postgres" / "data").exists()


def test_a_model_that_cannot_be_downloaded_gets_a_plain_message(lastro):
    lastro.environment |= {"HF_HUB_OFFLINE": "1", "LASTRO_EMBEDDING_MODEL": "acme/missing"}
    status, _, errors = lastro.run("serve", "--port", str(lastro.port))
    assert status == 1
    assert "acme/missing could not be loaded" in errors
    assert not lastro.processes()
    assert not lastro.database_is_running()


def test_help_needs_no_database(lastro):
    status, output, _ = lastro.run("create_key", "--help")
    assert status == 0
    assert "--role" in output
    assert not (lastro.home / "postgres" / "data").exists()
