"""Asking the configured language models, in order. All text that leaves for one passes through here."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.utils.module_loading import import_string

from inference.language import tokens
from inference.language.replies import (
    Completion,
    Fault,
    LanguageModelError,
    Message,
    Server,
    without_reasoning,
)
from inference.language.waits import waiting_outside

logger = logging.getLogger(__name__)

Rewrite = Callable[[str], str]

# This is imported on first use: `openai` takes a second to load, and most processes never call it.
_BACKEND = "inference.language.openai_api.send"


@dataclass
class Usage:
    """What the calls of one `metering` block have used."""

    calls: list[Completion] = field(default_factory=list)  # without their text
    seconds: float = 0
    failed: set[str] = field(default_factory=set)  # models that are not asked again

    @property
    def input_tokens(self) -> int:
        return sum(call.input_tokens for call in self.calls)

    @property
    def output_tokens(self) -> int:
        return sum(call.output_tokens for call in self.calls)


_usage: ContextVar[Usage | None] = ContextVar("usage", default=None)
_mask: ContextVar[tuple[Rewrite, Rewrite] | None] = ContextVar("mask", default=None)
_limit: ContextVar[tuple[Sequence[str], Sequence[str]] | None] = ContextVar("limit", default=None)
_server: ContextVar[Server | None] = ContextVar("server", default=None)


def has_language_model() -> bool:
    return bool(_permitted(None))


@contextmanager
def limited_to(models: Sequence[str], by_name: Sequence[str] = ()) -> Iterator[None]:
    """In this block `models` replace the configured ones. A call may name those or `by_name`, no other."""
    token = _limit.set((models, by_name))
    try:
        yield
    finally:
        _limit.reset(token)


@contextmanager
def served_by(server: Server) -> Iterator[None]:
    """In this block `server` replaces the one that the variables name."""
    token = _server.set(server)
    try:
        yield
    finally:
        _server.reset(token)


@contextmanager
def metering() -> Iterator[Usage]:
    """Totals the calls in this block, which share LASTRO_LLM_SECONDS. An inner block joins the outer one."""
    usage = _usage.get() or Usage()
    token = _usage.set(usage)
    try:
        yield usage
    finally:
        _usage.reset(token)


@contextmanager
def masking(hide: Rewrite, restore: Rewrite = str) -> Iterator[None]:
    """In this block every message goes through `hide`, and every reply through `restore`.

    Outside any such block, every kind of personal data is masked. `masking(str)` turns that off.
    """
    token = _mask.set((hide, restore))
    try:
        yield
    finally:
        _mask.reset(token)


def complete(
    messages: Sequence[Message],
    *,
    models: Sequence[str] | None = None,
    max_tokens: int | None = None,
    as_json: bool = False,
    allow_cut_off: bool = False,
) -> Completion:
    """Returns the first usable reply of `models` (default: the configured) or raises LanguageModelError."""
    models = _permitted(models)
    if not models or not _server_in_use():
        raise LanguageModelError("No language model is configured, or none may be called now.")
    hide, restore = _mask.get() or import_string(settings.LASTRO_DEFAULT_MASK)()
    outgoing = [replace(message, text=hide(message.text)) for message in messages]
    limit = max_tokens or settings.LASTRO_LLM_MAX_TOKENS
    too_long, fault = False, Fault.EMPTY
    with metering() as usage:
        working = [model for model in models if model not in usage.failed]
        for model in working:
            # A model that hangs must leave time for those after it.
            seconds = (settings.LASTRO_LLM_SECONDS - usage.seconds) / (1 if model == working[-1] else 2)
            try:
                reply = _call(model, outgoing, limit, as_json, seconds, usage)
                text = _usable_text(reply, outgoing, limit, allow_cut_off)
                return replace(reply, text=restore(text), fallback_used=model != models[0])
            except LanguageModelError as error:
                logger.warning("The language model %s %s.", model, error)
                too_long, fault = too_long or error.too_long, error.fault
    raise LanguageModelError("No language model gave a usable reply.", too_long=too_long, fault=fault)


def _server_in_use() -> Server:
    given = _server.get()
    return Server(settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY) if given is None else given


def _permitted(named: Sequence[str] | None) -> Sequence[str]:
    if (limit := _limit.get()) is None:
        return settings.LASTRO_LLM_MODELS if named is None else named
    usual, by_name = limit
    return usual if named is None else [model for model in named if model in (*usual, *by_name)]


def _call(
    model: str, messages: Sequence[Message], max_tokens: int, as_json: bool, seconds: float, usage: Usage
) -> Completion:
    if seconds <= 0:
        raise LanguageModelError("had no time left")
    send = import_string(_BACKEND)
    with waiting_outside():  # around the timing, since the wait to run again is not the model's time
        started = time.monotonic()
        try:
            reply: Completion = send(_server_in_use(), model, messages, max_tokens, as_json, seconds)
        except LanguageModelError as error:
            if not error.too_long:
                usage.failed.add(model)
            if error.billed:
                usage.calls.append(error.billed)
            raise
        finally:
            usage.seconds += time.monotonic() - started
    usage.calls.append(replace(reply, text=""))
    return reply


def _usable_text(reply: Completion, messages: Sequence[Message], max_tokens: int, allow_cut_off: bool) -> str:
    # Ollama silently drops whole messages, so what is left of a long prompt may be very short.
    if reply.input_tokens < tokens.fewest(messages):
        raise LanguageModelError("read only part of the prompt", too_long=True)
    if not (text := without_reasoning(reply.text)):
        raise LanguageModelError(_why_empty(reply, max_tokens))
    if reply.cut_off and not allow_cut_off:
        raise LanguageModelError("was cut off")
    return text


def _why_empty(reply: Completion, max_tokens: int) -> str:
    if reply.filtered:
        return "was stopped by its content filter"
    if reply.cut_off:
        hint = ": raise LASTRO_LLM_MAX_TOKENS" if max_tokens == settings.LASTRO_LLM_MAX_TOKENS else ""
        return f"spent its {max_tokens} tokens on reasoning{hint}"
    return "sent reasoning and no answer" if reply.text.strip() else "sent an empty reply"
