"""The item that every connector yields, and the errors that it may raise."""

from collections.abc import Callable
from dataclasses import dataclass

from django.core.files import File


class Unreachable(Exception):
    """The source can't be listed in full, so nothing may be treated as missing from it."""


class Refused(Exception):
    """One item can't be fetched. The others can."""


@dataclass(frozen=True)
class Item:
    key: str
    fingerprint: str  # changes when the item does, and costs no download
    # Returns the item's name among the source's documents, and its content.
    fetch: Callable[[], tuple[str, "File[bytes]"]]
