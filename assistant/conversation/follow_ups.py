"""Making a follow-up stand alone, by the language model where there is one and by rules otherwise."""

from collections.abc import Sequence

from assistant.answer.types.reply import Turn
from assistant.conversation.exchanges import exchanges_of
from assistant.conversation.follow_up_rules import LONGEST_FOLLOW_UP, NEW_TOPIC, by_rules
from assistant.conversation.prompts import rewritten
from assistant.conversation.subjects import tokens
from retrieval.text.words import words

_TOPIC_LENGTH = 400


def standalone(question: str, history: Sequence[Turn]) -> str:
    if not history or len(question) > LONGEST_FOLLOW_UP:
        return question
    proposed = rewritten(question, history)
    return proposed if _is_faithful(proposed, question, history) else by_rules(question, history)


def said_before(question: str, history: Sequence[Turn]) -> str:
    """Returns the last exchange that had a subject, as text for the search to lean towards, or ""."""
    if NEW_TOPIC.match(question.strip()):
        return ""
    last = next((each for each in reversed(exchanges_of(history)) if not each.is_aside), None)
    return f"{last.question[:_TOPIC_LENGTH]} {last.said[:_TOPIC_LENGTH]}".strip() if last else ""


def _is_faithful(proposed: str, question: str, history: Sequence[Turn]) -> bool:
    """Whether a model's rewrite is one short question that keeps the names and figures and invents none."""
    if not proposed or "\n" in proposed or len(proposed) > len(question) + 150:
        return False
    said = set(words(" ".join([question, *(turn.text for turn in history)])))
    kept = {
        word for token in tokens(question) if token.kind not in (None, "words") for word in words(token.word)
    }
    used = {
        word for token in tokens(proposed) if token.kind not in (None, "words") for word in words(token.word)
    }
    asked = {word[:4] for token in tokens(question) for word in words(token.word) if len(word) > 3}
    related = not asked or any(word[:4] in asked for word in words(proposed))
    return related and kept <= set(words(proposed)) and used <= said and proposed.endswith("?")
