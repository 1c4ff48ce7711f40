"""The real thing: `serve` and other commands as separate processes, on the embedded database."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection

import psutil
import pytest
from django.conf import settings

pytestmark = pytest.mark.slow

OUTSIDE_SERVICES = {"DATABASE_URL", "CELERY_BROKER_URL", "LASTRO_MODEL_SOCKET"}


class Installation:
    def __init__(self, folder):
        self.home = folder / "my home"
        self.environment = {name: value for name, value in os.environ.items() if name not in OUTSIDE_SERVICES}
        self.environment["LASTRO_HOME"] = str(self.home)
        self.started = []
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def start(self, *arguments, **options):
        command = [sys.executable, settings.BASE_DIR / "manage.py", *arguments]
        process = subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, text=True, **options
        )
        self.started.append(process)
        return process

    def run(self, *arguments):
        process = self.start(*arguments, stderr=subprocess.PIPE)
        output, errors = process.communicate(timeout=300)
        assert "Traceback" not in errors
        return process.returncode, output, errors

    def serve(self):
        """The process, once it is ready, and its line on how to sign in."""
        process = self.start("serve", "--port", str(self.port))
        assert f"http://127.0.0.1:{self.port}/" in process.stdout.readline()
        return process, process.stdout.readline()

    def call(self, path, key="", body=None):
        server = HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        try:
            server.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = server.getresponse()
            return response.status, response.read().decode()
        except OSError:
            return None, ""
        finally:
            server.close()

    def upload(self, key, text):
        status, body = self.call("/api/v1/documents", key, {"text": text})
        assert status == 202
        eventually(lambda: '"ready"' in self.call(f"/api/v1/documents/{json.loads(body)['id']}", key)[1])

    def processes(self):
        """All that live and work for this home, whoever their parent is now."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("LASTRO_HOME") == str(self.home):
                    found.append(process)
        return found

    def database_is_running(self):
        return (self.home / "postgres" / "data" / "postmaster.pid").exists()


def eventually(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.fixture
def lastro(tmp_path):
    installation = Installation(tmp_path)
    yield installation
    for process in installation.started:
        with process:
            process.terminate()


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
