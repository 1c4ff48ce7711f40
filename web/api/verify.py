"""The API for checking a text's claims against given sources or the documents."""

from dataclasses import asdict
from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.check import Checked, check_text
from retrieval.models import Chunk
from verification.verifier import Verdict
from web.api.base import ApiView
from web.api.fields import Share, Text, Verbatim
from web.api.screen import FindingSerializer
from web.waiting import while_client_waits


class TextToVerify(serializers.Serializer[Any]):
    answer = Verbatim(max_length=settings.LASTRO_MAX_VERIFY_ANSWER_LENGTH)
    sources = serializers.ListField(
        child=Text(allow_blank=True, trim_whitespace=False),
        max_length=1000,
        default=None,
        allow_null=True,
        help_text="Leave it out, or empty, to check against the documents that you may read.",
    )
    trust_threshold = Share(default=0, help_text="Documents below it are not used.")
    question = Text(
        max_length=settings.LASTRO_MAX_QUESTION_LENGTH, default=None, allow_null=True, allow_blank=True
    )
    earlier_answers = serializers.ListField(
        child=Text(max_length=settings.LASTRO_MAX_VERIFY_ANSWER_LENGTH),
        max_length=20,
        default=list,
        help_text="Drawn from the same sources. The answer should not contradict them.",
    )

    def validate_sources(self, sources: list[str] | None) -> list[str] | None:
        limit = settings.LASTRO_MAX_VERIFY_SOURCES_LENGTH
        if sum(map(len, sources or [])) > limit:
            raise serializers.ValidationError(f"Together the sources may have at most {limit} characters.")
        return sources


class SentenceSerializer(serializers.Serializer[Any]):
    """Text of a source. Its chunk is named when the check was against the documents."""

    text = serializers.CharField()
    chunk_id = serializers.IntegerField(required=False)
    document_id = serializers.UUIDField(required=False)
    external_id = serializers.CharField(required=False)
    title = serializers.CharField(required=False)
    published_at = serializers.DateTimeField(required=False, allow_null=True)
    location = serializers.DictField(required=False)
    trust_score = serializers.FloatField(required=False)


class EvidenceSerializer(SentenceSerializer):
    source = serializers.IntegerField(help_text="Its place in `sources`, from 0.")  # type: ignore[assignment]
    start = serializers.IntegerField(help_text="In that source, or in the chunk's text.")
    end = serializers.IntegerField()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        chunks = self.context.get("chunks")
        origin = _origin(chunks[instance.source], instance.start) if chunks else {}
        return super().to_representation(asdict(instance) | origin)


def _origin(chunk: Chunk, start: int) -> dict[str, Any]:
    document = chunk.document
    return {
        "chunk_id": chunk.pk,
        "document_id": document.pk,
        "external_id": document.external_id,
        "title": document.title,
        "published_at": document.published_at,
        "location": chunk.location_at(start),
        "trust_score": chunk.trust_score,
    }


class CheckedClaimSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    confidence = serializers.FloatField()
    evidence = EvidenceSerializer(many=True)
    source_valid = serializers.BooleanField()
    correction = serializers.CharField(allow_null=True, help_text="What the source says instead.")
    faults = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The start and end, in the text, of each figure or name that the evidence lacks.",
    )
    worked = serializers.ListField(
        child=serializers.CharField(), help_text="The arithmetic that it rests on."
    )
    alignment = serializers.CharField()
    votes = serializers.DictField(child=serializers.BooleanField())


class PatternSerializer(FindingSerializer):
    correction = serializers.CharField(help_text="What the source says instead.")


class AlignmentSerializer(serializers.Serializer[Any]):
    mean = serializers.FloatField()
    exact_share = serializers.FloatField()
    unaligned_share = serializers.FloatField()


class VerificationSerializer(serializers.Serializer[Any]):
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    score = serializers.FloatField()
    claims = CheckedClaimSerializer(many=True)
    patterns = PatternSerializer(many=True, default=list)
    support_ratio = serializers.FloatField()
    grounding = serializers.FloatField()
    alignment = AlignmentSerializer()
    conflicts = SentenceSerializer(
        many=True, default=list, help_text="What other documents say against the supported claims."
    )
    notes = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Why some claims are `unverified`."
    )

    def get_fields(self) -> dict[str, Any]:
        # As an attribute it would hide the serializer's own is_valid().
        return super().get_fields() | {"is_valid": serializers.BooleanField()}


def checked_data(checked: Checked) -> dict[str, Any]:
    conflicts = [
        {"text": other.text, **_origin(other.hit.chunk, other.hit.chunk.text.find(other.text))}
        for other in checked.conflicts
    ]
    data = VerificationSerializer(checked.verification, context={"chunks": checked.chunks}).data
    patterns = PatternSerializer(checked.patterns, many=True).data
    others = SentenceSerializer(conflicts, many=True).data
    return {**data, "patterns": patterns, "conflicts": others, "notes": checked.notes}


class Verify(ApiView):
    largest_body = 2 * 2**20
    main_field = "sources"

    @extend_schema(request=TextToVerify, responses=VerificationSerializer)
    def post(self, request: Request) -> Response:
        """Checks every claim of a text against the sources that you send, or else against the documents."""
        given = self.validated(TextToVerify)
        with while_client_waits(request.META, settings.LASTRO_CHECK_SECONDS):
            return Response(checked_data(check_text(self.viewer, **given)))
