"""The API for searching chunks."""

from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.search import search
from retrieval.search.hits import Hit
from tenancy.viewer import Viewer
from web.api.base import ApiView
from web.api.chunks import ChunkSerializer
from web.api.fields import Share, Text


class SearchQuery(serializers.Serializer[Any]):
    query = Text(max_length=settings.LASTRO_MAX_QUESTION_LENGTH)
    top_k = serializers.IntegerField(min_value=1, max_value=100, default=10)
    trust_threshold = Share(default=0)


class HitSerializer(ChunkSerializer):
    relevance = serializers.FloatField(default=0)

    class Meta(ChunkSerializer.Meta):
        fields = [*ChunkSerializer.Meta.fields, "relevance"]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        hit: Hit = instance
        return super().to_representation(hit.chunk) | {"relevance": round(hit.relevance, 6)}


class SuggestionSerializer(serializers.Serializer[Any]):
    threshold = serializers.FloatField()
    count = serializers.IntegerField()


class ResultsSerializer(serializers.Serializer[Any]):
    results = HitSerializer(many=True)
    total = serializers.IntegerField(help_text="Relevant chunks before the trust filter.")
    suggestion = SuggestionSerializer(allow_null=True)


def search_data(viewer: Viewer, given: dict[str, Any]) -> Any:
    return ResultsSerializer(search(viewer, **given), context={"viewer": viewer}).data


class Search(ApiView):
    main_field = "query"

    @extend_schema(request=SearchQuery, responses=ResultsSerializer)
    def post(self, request: Request) -> Response:
        """Chunks ranked by relevance times trust."""
        return Response(search_data(self.viewer, self.validated(SearchQuery)))
