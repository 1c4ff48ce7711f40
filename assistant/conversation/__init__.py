"""The conversation so far: routing a question, answering about it, and completing a follow-up."""

from assistant.conversation.follow_up_rules import words_asked_anew
from assistant.conversation.follow_ups import said_before, standalone
from assistant.conversation.recall_replies import recall
from assistant.conversation.route import route_of

__all__ = ["recall", "route_of", "said_before", "standalone", "words_asked_anew"]
