"""OpenAI's chat protocol, in which Lastro is the one model."""

import json
import time
import uuid
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field, inline_serializer
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.answer.types.phrases import say
from assistant.answer.types.reply import Turn
from assistant.answer.types.stopwatch import Progress
from assistant.ask import ask
from assistant.conversation.turns import conversation_with
from assistant.models import Message
from verification.models import Answer
from web.api.answers import LONGEST_TURN, MOST_TURNS
from web.api.attachments import ChatParser
from web.api.base import ApiView, causes
from web.api.events import EVENT_SCHEMA, EVENT_STREAM, Event, event_response, events
from web.api.fields import Text
from web.api.housekeeping import housekeeping_reply
from web.api.markdown import answer_within, as_markdown

MODEL: dict[str, Any] = {"id": "lastro", "object": "model", "created": 0, "owned_by": "lastro"}

_TAGS = ["OpenAI protocol"]
_TEXT = Text(allow_blank=True, allow_null=True, trim_whitespace=False)


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "object"}}]})
class Content(serializers.Field[Any, Any, Any, Any]):
    """A message's content, parsed into the text of each part, or None for a part that is not text."""

    def to_internal_value(self, data: Any) -> list[str | None]:
        parts = [{"text": data}] if isinstance(data, str) else data
        if not isinstance(parts, list) or not all(isinstance(part, dict) for part in parts):
            raise serializers.ValidationError(_("Send a string or a list of parts."))
        return [_TEXT.run_validation(part.get("text")) for part in parts]


class ChatMessage(serializers.Serializer[Any]):
    role = serializers.ChoiceField(
        [*Message.Role.values, "system", "developer", "tool", "function"],
        help_text="Only `user` and `assistant` messages are read.",
    )
    content = Content(default=None, allow_null=True)


class StreamOptions(serializers.Serializer[Any]):
    include_usage = serializers.BooleanField(default=False, allow_null=True)


class Chat(serializers.Serializer[Any]):
    """Other parameters are accepted and ignored."""

    model = Text(default=MODEL["id"])
    messages = serializers.ListField(child=ChatMessage())
    stream = serializers.BooleanField(default=False, allow_null=True)
    stream_options = StreamOptions(default=None, allow_null=True)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        """Keeps the user and assistant turns up to the last question. System prompts are dropped."""
        system = [_text_of(message) for message in given["messages"] if message["role"] == "system"]
        said = [message for message in given["messages"] if message["role"] in Message.Role.values]
        while said and said[-1]["role"] != Message.Role.USER:
            said.pop()
        if not (said and (question := _text_of(said[-1]))):
            raise serializers.ValidationError({"messages": _("The last `user` message must have text.")})
        fixed_reply = housekeeping_reply(system, [_text_of(message) for message in said])
        if fixed_reply is None and len(question) > (limit := settings.LASTRO_MAX_QUESTION_LENGTH):
            cause = _("A question may have at most %d characters.") % limit
            raise serializers.ValidationError({"messages": cause})
        return given | {"messages": said[-1 - MOST_TURNS :], "fixed_reply": fixed_reply}


class CompletionMessage(serializers.Serializer[Any]):
    role = serializers.CharField()
    content = serializers.CharField(help_text="Markdown: the answer, then its warnings and sources.")


class CompletionChoice(serializers.Serializer[Any]):
    index = serializers.IntegerField()
    message = CompletionMessage()
    finish_reason = serializers.CharField()


class Completion(serializers.Serializer[Any]):
    id = serializers.CharField(help_text="`chatcmpl-` and the answer's id.")
    object = serializers.CharField()
    created = serializers.IntegerField()
    model = serializers.CharField()
    choices = CompletionChoice(many=True)
    usage = serializers.DictField(child=serializers.IntegerField(), help_text="0 for a quoted answer.")


class ModelSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    object = serializers.CharField()
    created = serializers.IntegerField()
    owned_by = serializers.CharField()


class OpenAiView(ApiView):
    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        response.data = _error(response.status_code, response.data)
        return response


class Models(OpenAiView):
    @extend_schema(
        operation_id="models_list",
        responses=inline_serializer(
            "ModelPage", {"object": serializers.CharField(), "data": ModelSerializer(many=True)}
        ),
        tags=_TAGS,
    )
    def get(self, request: Request) -> Response:
        """The one model, `lastro`."""
        return Response({"object": "list", "data": [MODEL]})


class OneModel(OpenAiView):
    @extend_schema(operation_id="models_retrieve", responses=ModelSerializer, tags=_TAGS)
    def get(self, request: Request, model: str) -> Response:
        """The model `lastro`."""
        _check_model(model)
        return Response(MODEL)


class Unknown(OpenAiView):
    schema = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise exceptions.NotFound(_("Lastro serves only /v1/chat/completions and /v1/models."))


class ChatCompletions(OpenAiView):
    parser_classes = [ChatParser]
    largest_body = 256 * 2**20  # with attachments; the parser limits the rest
    main_field = "messages"

    @extend_schema(
        operation_id="chat_completions_create",
        request=Chat,
        responses={200: Completion, (200, EVENT_STREAM): EVENT_SCHEMA},
        tags=_TAGS,
    )
    def post(self, request: Request) -> HttpResponseBase:
        """Answers the last `user` message. A stream carries no text until all of it has been checked."""
        given = self.validated(Chat)
        _check_model(given["model"])
        *earlier, last = given["messages"]
        history = [Turn(each["role"], text[:LONGEST_TURN]) for each in earlier if (text := _text_of(each))]
        conversation = conversation_with(self.viewer, history)

        def work(progress: Progress | None = None) -> dict[str, Any]:
            if given["fixed_reply"] is not None:
                return _completion(uuid.uuid4(), time.time(), given["fixed_reply"])
            answer = ask(self.viewer, _text_of(last), conversation, history, progress=progress)
            return _answered(answer, [say("only_text", answer.language)] if None in last["content"] else [])

        if given["stream"]:
            return event_response(_frames(events(work), (given["stream_options"] or {}).get("include_usage")))
        return Response(work())


def _check_model(name: str) -> None:
    if name != MODEL["id"]:
        raise exceptions.NotFound({"model": _("The only model is `lastro`.")}, "model_not_found")


def _text_of(message: dict[str, Any]) -> str:
    text = "\n".join(filter(None, message["content"] or [])).strip()
    return answer_within(text) if message["role"] == Message.Role.ASSISTANT else text


def _answered(answer: Answer, warnings: list[str]) -> dict[str, Any]:
    content, created = as_markdown(answer, warnings), answer.created_at.timestamp()
    return _completion(answer.pk, created, content, answer.input_tokens, answer.output_tokens)


def _completion(
    id: uuid.UUID, created: float, content: str, input_tokens: int = 0, output_tokens: int = 0
) -> dict[str, Any]:
    message = {"role": "assistant", "content": content}
    return {
        "id": f"chatcmpl-{id}",
        "object": "chat.completion",
        "created": int(created),
        "model": MODEL["id"],
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": input_tokens,
            "completion_tokens": output_tokens,
            "total_tokens": input_tokens + output_tokens,
        },
    }


def _frames(stream: Iterator[Event], with_usage: bool | None) -> Iterator[Event | str]:
    for event in stream:
        if event.name == "answer":
            yield from (f"data: {json.dumps(chunk)}\n\n" for chunk in _chunks(event.data, with_usage))
        elif event.name == "error":
            yield f"data: {json.dumps(_error(event.data['status'], event.data['detail']))}\n\n"
        else:
            yield Event()
    yield "data: [DONE]\n\n"


def _chunks(completion: dict[str, Any], with_usage: bool | None) -> Iterator[dict[str, Any]]:
    chunk = completion | {"object": "chat.completion.chunk", "usage": None}
    lines = completion["choices"][0]["message"]["content"].splitlines(keepends=True)
    for delta in [{"role": "assistant", "content": ""}, *({"content": line} for line in lines), {}]:
        yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}]}
    if with_usage:
        yield chunk | {"choices": [], "usage": completion["usage"]}


def _error(status: int, detail: Any) -> dict[str, Any]:
    field, cause = next(causes(detail))
    return {
        "error": {
            "message": f"{field}: {cause}" if field else cause,
            "type": "server_error" if status >= 500 else "invalid_request_error",
            "param": field or None,
            "code": "invalid_api_key" if status == 401 else getattr(cause, "code", None),
        }
    }
