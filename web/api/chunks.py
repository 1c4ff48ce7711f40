"""The API for chunks, their trust scores and the history of those scores."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.documents.visibility import shown_chunks
from defense.policy import rules_for
from retrieval.audience import readable_by
from retrieval.masks import partly_readable_by
from retrieval.models import Chunk, Document
from tenancy.viewer import Viewer
from trust.links.ties import linked_chunks
from trust.models import ScoreChange
from trust.scores import explanation
from web.api.base import ApiView, PageQuery
from web.api.documents import page_of


class LinkSerializer(serializers.Serializer[Any]):
    chunk_id = serializers.IntegerField()
    external_id = serializers.CharField()


class ChunkSerializer(serializers.ModelSerializer[Chunk]):
    document_id = serializers.UUIDField()
    external_id = serializers.CharField(source="document.external_id")
    title = serializers.CharField(source="document.title")
    published_at = serializers.DateTimeField(source="document.published_at", allow_null=True)
    corroborated_by = LinkSerializer(many=True, default=list, help_text="Copies of it are not listed.")
    conflicts = LinkSerializer(many=True, default=list, help_text="Those that are still open.")

    class Meta:
        model = Chunk
        fields = [
            "id",
            "document_id",
            "external_id",
            "title",
            "published_at",
            "text",
            "location",
            "start",
            "end",
            "trust_score",
            "calibrated",
            "trust_breakdown",
            "corroborated_by",
            "conflicts",
        ]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        linked = linked_chunks(self.context["viewer"], instance.pk)
        links = {
            name: [{"chunk_id": s.chunk.pk, "external_id": s.chunk.document.external_id} for s in sides]
            for name, sides in (("corroborated_by", linked.agreeing), ("conflicts", linked.disagreeing))
        }
        if any(links.values()):
            links = rules_for(self.context["viewer"]).mask_within(links)
        return super().to_representation(instance) | links


class ExplainedChunkSerializer(ChunkSerializer):
    explanation = serializers.SerializerMethodField()

    class Meta(ChunkSerializer.Meta):
        fields = [*ChunkSerializer.Meta.fields, "explanation"]

    @extend_schema_field(serializers.DictField(child=serializers.CharField()))
    def get_explanation(self, chunk: Chunk) -> dict[str, str]:
        return explanation(chunk)


class ScoreChangeSerializer(serializers.ModelSerializer[ScoreChange]):
    class Meta:
        model = ScoreChange
        fields = ["id", "old_score", "new_score", "breakdown", "reason", "created_at"]


def chunk_or_404(viewer: Viewer, id: int) -> Chunk:
    return get_object_or_404(Chunk.objects.for_viewer(viewer).select_related("document"), pk=id)


class DocumentChunks(ApiView):
    @extend_schema(parameters=[PageQuery], responses=page_of(ChunkSerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """A document's chunks, in reading order. Those of a mailbox are its messages'."""
        allowed = readable_by(self.viewer) | partly_readable_by(self.viewer)
        get_object_or_404(Document.objects.of_tenant(self.viewer.site_id).filter(allowed), pk=id)
        chunks = shown_chunks(self.viewer, document=id)
        chunks = chunks if chunks.count() else shown_chunks(self.viewer, document__parent=id)
        return self.paginated(chunks, ChunkSerializer)


class OneChunk(ApiView):
    @extend_schema(responses=ExplainedChunkSerializer)
    def get(self, request: Request, id: int) -> Response:
        """A chunk, with each dimension of its trust score explained."""
        chunk = shown_chunks(self.viewer, pk=id).or_404()
        return Response(ExplainedChunkSerializer(chunk, context={"viewer": self.viewer}).data)


class ChunkHistory(ApiView):
    @extend_schema(parameters=[PageQuery], responses=page_of(ScoreChangeSerializer))
    def get(self, request: Request, id: int) -> Response:
        """The changes of a chunk's score, oldest first. With partial access there are none to see."""
        chunk = shown_chunks(self.viewer, pk=id).or_404()
        changes = ScoreChange.objects.for_viewer(self.viewer).filter(chunk=chunk)
        return self.paginated(changes, ScoreChangeSerializer)
