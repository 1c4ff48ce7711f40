"""One model's reply over OpenAI's protocol, with the ways in which servers differ."""

import asyncio
import json
import re
import socket
import ssl
import time
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from inference.client import seconds_left
from inference.language import tokens
from inference.language.replies import Completion, Fault, LanguageModelError, Message, Server

_RETRIES = 2
_PAUSE = 0.25  # seconds, where the server names none
_LOOK_AGAIN_SECONDS = 0.25
_BUSY = {408, 429, 500, 502, 503, 504, 529}
# OpenAI sends these with 429, like a rate limit, but no wait ends them.
_OUT_OF_CREDIT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
)
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|too long|too many tokens|input token count", re.IGNORECASE
)

# Options that a server's model has refused, so that each is refused only once.
_refused: dict[tuple[str, str], set[str]] = {}


def send(
    server: Server, model: str, messages: Sequence[Message], max_tokens: int, as_json: bool, seconds: float
) -> Completion:
    """Asks one model within `seconds`. It uses asyncio, as the client's timeout restarts with each byte."""
    billed = None
    try:
        return asyncio.run(_send(server, model, messages, max_tokens, as_json, seconds))
    except (TimeoutError, openai.APITimeoutError):
        cause, fault = "ran out of time", Fault.TIMEOUT
        # The server may finish the reply, and charge for it, after we have hung up.
        billed = Completion("", model, _provider(server), tokens.estimated_prompt(messages), max_tokens)
    except openai.APIStatusError as error:
        if error.status_code == 413 or (error.status_code == 400 and _TOO_LONG.search(error.message)):
            raise LanguageModelError("refused the prompt as too long", too_long=True) from None
        cause, fault = f"answered with status {error.status_code}", _fault_of_status(error.status_code)
        if _is_out_of_credit(error):
            cause, fault = "is out of credit or quota: see the provider's billing", Fault.CREDIT
    except httpx2.InvalidURL:
        cause, fault = "has an address that is not valid", Fault.UNKNOWN_HOST
    except openai.OpenAIError as error:
        cause, fault = "could not be reached", _fault_of_connection(error)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        cause, fault = "sent something that is not a chat completion", Fault.NOT_A_MODEL
    # Not chained, since a server's error may quote the prompt.
    raise LanguageModelError(cause, billed=billed, fault=fault)


def _fault_of_status(status: int) -> Fault:
    known = {401: Fault.KEY, 403: Fault.KEY, 404: Fault.NOT_FOUND, 405: Fault.NOT_A_MODEL}
    return known.get(status, Fault.BUSY if status in _BUSY else Fault.REFUSED)


def _fault_of_connection(error: BaseException | None) -> Fault:
    while error and not isinstance(error, socket.gaierror | ssl.SSLError):
        error = error.__cause__ or error.__context__
    if error is None:
        return Fault.UNREACHABLE
    return Fault.CERTIFICATE if isinstance(error, ssl.SSLError) else Fault.UNKNOWN_HOST


def _address(server: Server) -> str:
    return server.address or "https://api.openai.com/v1"


def _provider(server: Server) -> str:
    return urlsplit(_address(server)).hostname or ""


async def _send(
    server: Server, model: str, messages: Sequence[Message], max_tokens: int, as_json: bool, seconds: float
) -> Completion:
    deadline = time.monotonic() + seconds
    refused = _refused.setdefault((server.address, model), set())
    sent: Any = [{"role": message.role, "content": message.text} for message in messages]
    client = openai.AsyncOpenAI(
        base_url=_address(server),
        api_key=server.key or "none",  # the client insists on one; local servers ignore it
        max_retries=0,
    )
    retries = 0
    async with client, asyncio.timeout(seconds) as timeout:
        _end_with_the_request(timeout)
        while True:
            options = _options(max_tokens, as_json, refused)
            try:
                # Raw, so that one bad field does not make the client discard the whole reply.
                raw = await client.chat.completions.with_raw_response.create(
                    model=model, messages=sent, **options
                )
                return _read(json.loads(raw.http_response.text), server, model, messages, max_tokens)
            except openai.APIStatusError as error:
                if option := _refused_option(error, options):
                    refused.add(option)
                    continue
                retries, pause = retries + 1, _pause(error)
                if (
                    error.status_code not in _BUSY
                    or _is_out_of_credit(error)
                    or retries > _RETRIES
                    or time.monotonic() + pause > deadline
                ):
                    raise
                await asyncio.sleep(pause)


def _end_with_the_request(timeout: asyncio.Timeout) -> None:
    """Ends the wait early if the caller's own time is up, or its client has gone."""
    loop = asyncio.get_running_loop()
    if left := seconds_left():
        loop.call_later(min(left, _LOOK_AGAIN_SECONDS), _end_with_the_request, timeout)
    else:
        with suppress(RuntimeError):  # the wait has just ended
            timeout.reschedule(loop.time())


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


def _is_out_of_credit(error: openai.APIStatusError) -> bool:
    return error.status_code == 402 or error.type in _OUT_OF_CREDIT or error.code in _OUT_OF_CREDIT


def _pause(error: openai.APIStatusError) -> float:
    """Returns the seconds to wait before a retry, from Retry-After, which holds seconds or a date."""
    given = error.response.headers.get("retry-after", "")
    if re.fullmatch(r"\d+(?:\.\d+)?", given):
        return float(given)
    try:
        return max(0, parsedate_to_datetime(given).timestamp() - time.time())
    except ValueError:
        return _PAUSE


def _read(reply: Any, server: Server, model: str, messages: Sequence[Message], max_tokens: int) -> Completion:
    choice = reply["choices"][0]
    message = choice.get("message") or {}  # a reply with no text is still charged for
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    at_limit, filtered = (choice.get("finish_reason") == reason for reason in ("length", "content_filter"))
    reasoning = message.get("reasoning") or message.get("reasoning_content") or ""
    likely_output = max_tokens if at_limit else tokens.estimated(f"{reasoning}{content}")
    used = tokens.charged(reply.get("usage"), messages, max_tokens, likely_output)
    return Completion(
        content, model, _provider(server), *used, cut_off=at_limit or filtered, filtered=filtered
    )
