import pgmq.install
import psycopg
import pytest
from django.db import connection
from kombu import Connection, Exchange, Queue

from config.environment import connection_string


@pytest.fixture
def broker(transactional_db):
    with connection.cursor() as cursor:
        cursor.execute(pgmq.install.get_embedded_install_sql())
    options = {"conn_string": connection_string(connection.settings_dict), "wait_time_seconds": 0}
    with Connection(transport="config.runtime.broker:Transport", transport_options=options) as opened:
        yield opened
    with connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA pgmq CASCADE")


def test_ingestion_goes_before_linking(broker):
    queues = {name: Queue(name, Exchange(name), name) for name in ("links", "default")}
    for name in ("links", "links", "default", "default"):
        broker.Producer().publish(name, exchange=name, routing_key=name, declare=[queues[name]])
    received = []

    def receive(body, message):
        received.append(body)
        message.ack()

    with broker.Consumer(list(queues.values()), callbacks=[receive], prefetch_count=1):
        for _ in range(4):
            broker.drain_events()
    assert received == ["default", "default", "links", "links"]


def test_a_task_that_cannot_be_acknowledged_makes_room_for_the_next(broker, monkeypatch):
    def away(*arguments):
        raise psycopg.OperationalError

    queue, received = Queue("default", Exchange("default"), "default"), []
    for body in ("first", "second"):
        broker.Producer().publish(body, exchange="default", routing_key="default", declare=[queue])
    with broker.Consumer([queue], callbacks=[lambda _, message: received.append(message)], prefetch_count=1):
        broker.drain_events()
        with monkeypatch.context() as patch, pytest.raises(psycopg.OperationalError):
            patch.setattr(pgmq.PGMQueue, "delete", away)
            received[0].ack()
        broker.drain_events()
        received[1].ack()
    assert received[1].payload == "second"
