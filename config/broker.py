"""Kombu's PostgreSQL queue, tuned for a worker that runs one task at a time."""

from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg_pool import ConnectionPool

_IDLE_SECONDS = 0.25
_BUSY_SECONDS = 0.02


class Channel(pgmq.Channel):
    def _poll(self, cycle: Any, callback: Any, timeout: float | None = None) -> None:
        """Other queues get their turn only while `default` is empty."""
        with suppress(Empty):
            if "default" in self._active_queues:
                return self._get_bulk("default")
        return super()._poll(cycle, callback, timeout)


class Transport(pgmq.Transport):
    Channel = Channel
    channels: Any
    client: Any
    _pool: ConnectionPool | None = None

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        """Celery acknowledges finished tasks only between these waits, and its own last two seconds."""
        has_room = any(channel._consumers and channel.qos.can_consume() for channel in self.channels)
        super().drain_events(connection, _IDLE_SECONDS if has_room else _BUSY_SECONDS)

    def _create_pgmq_client(self) -> PGMQueue:
        """Left to itself, the client rewrites the connection string and loses its quoting and `sslmode`."""
        address = self.client.transport_options["conn_string"]
        self._pool = ConnectionPool(address, min_size=1, max_size=4, timeout=5, open=True)
        return PGMQueue(pool=self._pool, init_extension=False)

    def close_connection(self, connection: Any) -> None:
        try:
            super().close_connection(connection)
        finally:
            if self._pool:
                self._pool.close()
