"""One model's reply over OpenAI's protocol, with the ways in which servers differ."""

import asyncio
import re
import time
from collections.abc import Sequence
from email.utils import parsedate_to_datetime
from typing import Any

import openai
from django.conf import settings

from inference.language.replies import Completion, LanguageModelError, Message

_RETRIES = 2
_PAUSE = 0.25  # seconds, where the server names none
_BUSY = {408, 429, 500, 502, 503, 504, 529}
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|too long|too many tokens|input token count", re.IGNORECASE
)

# Options that a server's model has refused, so that each is refused only once.
_refused: dict[tuple[str, str], set[str]] = {}


def send(
    model: str, messages: Sequence[Message], max_tokens: int, as_json: bool, seconds: float
) -> Completion:
    """Asks one model within `seconds`. It uses asyncio, as the client's timeout restarts with each byte."""
    try:
        return asyncio.run(_send(model, messages, max_tokens, as_json, seconds))
    except (TimeoutError, openai.APITimeoutError):
        cause = "ran out of time"
    except openai.APIStatusError as error:
        if error.status_code == 413 or (error.status_code == 400 and _TOO_LONG.search(error.message)):
            raise LanguageModelError("refused the prompt as too long", too_long=True) from None
        cause = f"answered with status {error.status_code}"
    except openai.OpenAIError:
        cause = "could not be reached"
    except (AttributeError, LookupError, TypeError, ValueError):  # the client validates no reply
        cause = "sent something that is not a chat completion"
    raise LanguageModelError(cause)  # not chained, since a server's error may quote the prompt


async def _send(
    model: str, messages: Sequence[Message], max_tokens: int, as_json: bool, seconds: float
) -> Completion:
    deadline = time.monotonic() + seconds
    refused = _refused.setdefault((settings.OPENAI_BASE_URL, model), set())
    sent: Any = [{"role": message.role, "content": message.text} for message in messages]
    client = openai.AsyncOpenAI(
        base_url=settings.OPENAI_BASE_URL or "https://api.openai.com/v1",
        api_key=settings.OPENAI_API_KEY or "none",  # the client insists on one; local servers ignore it
        max_retries=0,
    )
    retries = 0
    async with client, asyncio.timeout(seconds):
        while True:
            options = _options(max_tokens, as_json, refused)
            try:
                reply = await client.chat.completions.create(model=model, messages=sent, **options)
                return _read(reply, model, client.base_url.host)
            except openai.APIStatusError as error:
                if option := _refused_option(error, options):
                    refused.add(option)
                    continue
                retries, pause = retries + 1, _pause(error)
                if (
                    error.status_code not in _BUSY
                    or retries > _RETRIES
                    or time.monotonic() + pause > deadline
                ):
                    raise
                await asyncio.sleep(pause)


def _options(max_tokens: int, as_json: bool, refused: set[str]) -> dict[str, Any]:
    # The older name comes first: servers that don't know the newer one ignore it in silence.
    limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    options: dict[str, Any] = {limit: max_tokens, "temperature": 0}
    if as_json:
        options["response_format"] = {"type": "json_object"}
    return {name: value for name, value in options.items() if name not in refused}


def _refused_option(error: openai.APIStatusError, options: dict[str, Any]) -> str | None:
    if error.status_code not in (400, 422) or _TOO_LONG.search(error.message):
        return None
    signs = {
        "max_tokens": r"max_completion_tokens",
        "temperature": r"temperature",
        "response_format": r"response.format|json.(?:object|mode)",
    }
    named = (name for name, sign in signs.items() if re.search(sign, error.message, re.IGNORECASE))
    return next((name for name in named if name in options), None)


def _pause(error: openai.APIStatusError) -> float:
    """Returns the seconds to wait before a retry, from Retry-After, which holds seconds or a date."""
    given = error.response.headers.get("retry-after", "")
    if re.fullmatch(r"\d+(?:\.\d+)?", given):
        return float(given)
    try:
        return max(0, parsedate_to_datetime(given).timestamp() - time.time())
    except ValueError:
        return _PAUSE


def _read(reply: Any, model: str, provider: str) -> Completion:
    choice = reply.choices[0]
    content = choice.message.content or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    tokens = [
        max(0, int(getattr(reply.usage, f"{side}_tokens", 0) or 0)) for side in ("prompt", "completion")
    ]
    cut_off = choice.finish_reason in ("length", "content_filter")
    return Completion(content, model, provider, tokens[0], tokens[1], cut_off)
