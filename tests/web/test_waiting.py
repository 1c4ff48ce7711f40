import socket
import time

import pytest

import inference
from web.waiting import while_client_waits


@pytest.fixture
def connection(monkeypatch):
    """A client, and the environ of a request that it sent five seconds ago."""
    monkeypatch.setattr("web.waiting._LOOK_AGAIN", 0)
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as client,
        server.accept()[0] as own,
    ):
        arrived = time.monotonic() - 5
        yield client, {"gunicorn.socket": own, "SERVER_PROTOCOL": "HTTP/1.1", "lastro.arrived": arrived}


def goes_on(environ, seconds=60):
    with while_client_waits(environ, seconds):
        return all(time.sleep(0.01) or inference.seconds_left() for _ in range(10))


@pytest.mark.parametrize("protocol", ["HTTP/1.0", "HTTP/1.1"])
@pytest.mark.parametrize("unread", [b"", b"GET /next"])
def test_work_stops_when_the_client_closes(connection, protocol, unread):
    client, environ = connection
    client.sendall(unread)
    client.close()
    assert not goes_on(environ | {"SERVER_PROTOCOL": protocol})


def test_a_client_that_only_stopped_sending_is_served(connection):
    client, environ = connection
    client.shutdown(socket.SHUT_WR)
    assert goes_on(environ)
    assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"


def test_a_pipelined_request_is_left_unread(connection):
    client, environ = connection
    client.sendall(b"GET /next")
    assert goes_on(environ)
    assert environ["gunicorn.socket"].recv(100) == b"GET /next"


def test_time_counts_from_the_arrival(connection):
    assert not goes_on(connection[1], seconds=4)
    assert goes_on({}, seconds=4)


@pytest.mark.parametrize("inner", [None, 60])
def test_an_inner_limit_never_gives_more_time(inner):
    with inference.time_limit(0), inference.time_limit(inner), pytest.raises(inference.InferenceTimeout):
        inference.check_time()
