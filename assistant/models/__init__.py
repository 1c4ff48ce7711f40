from assistant.models.conversations import Conversation, Message
from assistant.models.official import OfficialAnswer, OfficialSource, OfficialWording
from assistant.models.reports import CheckReport
from assistant.models.sources import SyncedItem, SyncSource

__all__ = [
    "CheckReport",
    "Conversation",
    "Message",
    "OfficialAnswer",
    "OfficialSource",
    "OfficialWording",
    "SyncSource",
    "SyncedItem",
]
