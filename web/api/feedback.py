"""The API for validating, correcting and otherwise judging a chunk."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.documents.corrections import correct_passage
from assistant.documents.visibility import shown_chunks
from trust.corrections import LONGEST_CORRECTION
from trust.feedback import give_signal
from trust.models import Signal
from web.api.base import ApiView
from web.api.chunks import ExplainedChunkSerializer, chunk_or_404
from web.api.fields import Choice, Text


class ChunkFeedbackSerializer(serializers.Serializer[Any]):
    kind = Choice(Signal.Kind.values)
    text = Text(
        max_length=LONGEST_CORRECTION,
        default="",
        allow_blank=True,
        allow_null=True,
        help_text="For a correction: what the passage should say.",
    )
    quote = Text(
        max_length=LONGEST_CORRECTION,
        default="",
        allow_blank=True,
        allow_null=True,
        help_text="For a correction: the sentences that are wrong. By default, those last cited to you.",
    )


class RescoredChunkSerializer(ExplainedChunkSerializer):
    corrected_chunk_id = serializers.IntegerField(default=None, allow_null=True)
    correction_status = serializers.CharField(default=None, allow_null=True, help_text="applied or pending")

    class Meta(ExplainedChunkSerializer.Meta):
        fields = [*ExplainedChunkSerializer.Meta.fields, "corrected_chunk_id", "correction_status"]


class ChunkFeedback(ApiView):
    main_field = "text"

    @extend_schema(request=ChunkFeedbackSerializer, responses=RescoredChunkSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Validates or corrects a chunk, or says how it served. Gives the chunk, scored again."""
        chunk, given, outcome = chunk_or_404(self.viewer, id), self.validated(ChunkFeedbackSerializer), {}
        if given["kind"] == Signal.Kind.CORRECTION:
            correction = correct_passage(self.viewer, chunk, given["text"] or "", given["quote"] or "")
            outcome = {"corrected_chunk_id": correction.corrected_id, "correction_status": correction.status}
        else:
            give_signal(self.viewer, chunk, given["kind"])
        shown = shown_chunks(self.viewer, pk=id).or_404()
        rescored = RescoredChunkSerializer(shown, context={"viewer": self.viewer})
        return Response({**rescored.data, **outcome})
