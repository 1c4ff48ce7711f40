"""How many tokens a call is charged for, whatever its server reports."""

from collections.abc import Sequence
from typing import Any

from inference.language.replies import Message

_BYTES_PER_TOKEN = 3  # prose has about four, so an estimate errs on the high side
_MOST_UNSEEN = 200_000  # a server's own prompt, and reasoning that ignores the limit


def fewest(messages: Sequence[Message]) -> int:
    """A lower bound, since every word is at least one token."""
    return sum(len(message.text.split()) for message in messages)


def estimated(text: str) -> int:
    return max(len(text.split()), len(text.encode(errors="replace")) // _BYTES_PER_TOKEN)


def estimated_prompt(messages: Sequence[Message]) -> int:
    return sum(estimated(message.text) for message in messages)


def charged(usage: Any, messages: Sequence[Message], max_tokens: int, likely_output: int) -> tuple[int, int]:
    """Returns the tokens in and out. A count that is missing or impossible is estimated, and never free."""
    likely_input = estimated_prompt(messages)
    most = likely_input * _BYTES_PER_TOKEN + max_tokens + _MOST_UNSEEN
    prompt, completion, total = (
        _count(usage, f"{name}_tokens", most) for name in ("prompt", "completion", "total")
    )
    # Gemini bills thinking as output, but reports it only in the total.
    output = max(completion, total - (prompt or likely_input))
    return prompt or likely_input, output or likely_output


def _count(usage: Any, name: str, most: int) -> int:
    try:
        count = int(usage[name])
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return 0
    return count if 0 < count <= most else 0
