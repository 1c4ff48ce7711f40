"""The conversation so far: routing a question, answering about it, and completing a follow-up."""

from assistant.dialogue.completing import words_asked_anew
from assistant.dialogue.follow_ups import said_before, standalone
from assistant.dialogue.recalling import recall
from assistant.dialogue.routing import route_of

__all__ = ["recall", "route_of", "said_before", "standalone", "words_asked_anew"]
