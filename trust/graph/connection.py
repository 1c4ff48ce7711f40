"""The connection to Neo4j. Queries are constant text: every value goes as a parameter."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from neo4j import Session

_CONNECT_SECONDS = 2


class GraphUnavailable(Exception):
    pass


@contextmanager
def connected() -> Iterator["Session"]:
    """Yields a session, or raises GraphUnavailable. It never retries: unsent changes stay in the outbox."""
    if not settings.NEO4J_URI:
        raise GraphUnavailable("There is no graph: NEO4J_URI is not set.")
    import neo4j  # noqa: PLC0415 - it takes 30 MB in every process, and few have a graph

    try:
        driver = neo4j.GraphDatabase.driver(
            settings.NEO4J_URI,
            auth=(settings.NEO4J_USER, settings.NEO4J_PASSWORD) if settings.NEO4J_PASSWORD else None,
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=2 * _CONNECT_SECONDS,
            telemetry_disabled=True,
            warn_notification_severity="OFF",
        )
        with driver, driver.session(database=settings.NEO4J_DATABASE or None) as session:
            yield session
    except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError, OSError, ValueError) as error:
        raise GraphUnavailable(f"Neo4j did not answer as expected: {error}") from error
