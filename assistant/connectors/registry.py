"""Every kind of source. A new connector is a package beside `folder` and `imap`, and one line here."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from assistant.connectors.folder import folder_items
from assistant.connectors.imap import imap_items
from assistant.connectors.items import Item
from assistant.models import SyncSource

# A connector takes a source's address as keywords. It lists all of the items, or raises Unreachable.
Connector = Callable[..., AbstractContextManager[list[Item]]]

CONNECTORS: dict[str, Connector] = {
    SyncSource.Kind.FOLDER: folder_items,
    SyncSource.Kind.IMAP: imap_items,
}
