"""What every kind of source gives."""

from collections.abc import Callable
from dataclasses import dataclass

from django.core.files import File


class Unreachable(Exception):
    """The source can't be listed whole, so nothing can be told of what is gone from it."""


class Refused(Exception):
    """One item can't be fetched. The others can."""


@dataclass(frozen=True)
class Item:
    key: str
    fingerprint: str  # changes when the item does, and costs no download
    # Its name among the source's documents, and its content.
    fetch: Callable[[], tuple[str, "File[bytes]"]]
