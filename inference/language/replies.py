"""What a language model is sent, and what is made of its reply."""

import json
import math
import re
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Literal

from inference.client import InferenceError

_THOUGHT = r"(?:think|thinking|thought|reasoning)>"
# Some servers put the opening tag in the prompt, so a reply may hold only the closing one.
_THOUGHT_END = re.compile(rf"</{_THOUGHT}", re.IGNORECASE)
_THOUGHT_START = re.compile(rf"<{_THOUGHT}", re.IGNORECASE)
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_DEEPEST_DATA = 20


class Fault(StrEnum):
    """Why a call failed, for whoever sets the model up."""

    UNKNOWN_HOST = auto()
    UNREACHABLE = auto()
    CERTIFICATE = auto()
    TIMEOUT = auto()
    KEY = auto()
    NOT_FOUND = auto()
    CREDIT = auto()
    BUSY = auto()
    REFUSED = auto()
    NOT_A_MODEL = auto()
    EMPTY = auto()


@dataclass(frozen=True)
class Server:
    address: str = ""  # with none, OpenAI's own
    key: str = field(default="", repr=False)

    def __bool__(self) -> bool:
        return bool(self.address or self.key)


class LanguageModelError(InferenceError):
    """No model gave a usable reply. The message holds nothing that was sent or received."""

    def __init__(
        self,
        message: str,
        *,
        too_long: bool = False,
        billed: "Completion | None" = None,
        fault: Fault = Fault.EMPTY,
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.too_long = too_long  # a shorter prompt may work
        self.billed = billed  # what the server may charge for the failed call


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
    output_tokens: int = 0  # with those spent on reasoning
    cut_off: bool = False  # by the limit on tokens, or by a content filter
    filtered: bool = False
    fallback_used: bool = False  # the first model of the list did not write it

    @property
    def data(self) -> dict[str, Any]:
        """The JSON object in the text, also amid prose or in a code fence. Empty when there is none."""
        try:
            found = json.JSONDecoder().raw_decode(self.text, self.text.index("{"))[0]
        except (ValueError, RecursionError):
            return {}
        return dict(found) if _is_ordinary(found) else {}


def _is_ordinary(value: Any, depth: int = 0) -> bool:
    """Whether callers can convert and print the value: deep nesting and infinity make those raise."""
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return depth < _DEEPEST_DATA and all(_is_ordinary(each, depth + 1) for each in inner)
    return not isinstance(value, float) or math.isfinite(value)


def without_reasoning(text: str) -> str:
    after_thoughts = _THOUGHT_END.split(_UNSTORABLE.sub("", text))[-1]
    return _THOUGHT_START.split(after_thoughts)[0].strip()
