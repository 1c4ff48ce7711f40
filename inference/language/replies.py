"""What a language model is sent, and what is made of its reply."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from inference.client import InferenceError

_THOUGHT = r"(?:think|thinking|thought|reasoning)>"
# Some servers put the opening tag in the prompt, so a reply may hold only the closing one.
_THOUGHT_END = re.compile(rf"</{_THOUGHT}", re.IGNORECASE)
_THOUGHT_START = re.compile(rf"<{_THOUGHT}", re.IGNORECASE)
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class LanguageModelError(InferenceError):
    """No model gave a usable reply. The message holds nothing that was sent or received."""

    def __init__(self, message: str, *, too_long: bool = False) -> None:
        super().__init__(message)
        self.too_long = too_long  # a shorter prompt may work


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Completion:
    text: str
    model: str
    provider: str  # the server's host
    input_tokens: int = 0
    output_tokens: int = 0
    cut_off: bool = False
    fallback_used: bool = False  # the first model of the list did not write it

    @property
    def data(self) -> dict[str, Any]:
        """The JSON object in the text, also amid prose or in a code fence. Empty when there is none."""
        try:
            return dict(json.JSONDecoder().raw_decode(self.text, self.text.index("{"))[0])
        except (ValueError, RecursionError):
            return {}


def without_reasoning(text: str) -> str:
    after_thoughts = _THOUGHT_END.split(_UNSTORABLE.sub("", text))[-1]
    return _THOUGHT_START.split(after_thoughts)[0].strip()
