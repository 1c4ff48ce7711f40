from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.api.base import ApiView
from assistant.api.fields import Text
from assistant.drafting.judge import configured_judge
from defense.policy import hidden_from_models, rules_for
from feedback.budgets import within_budget
from verification.verifier import Verdict, verify


class TextToVerify(serializers.Serializer[Any]):
    answer = Text(max_length=settings.LASTRO_MAX_VERIFY_ANSWER_LENGTH, trim_whitespace=False)
    sources = serializers.ListField(child=Text(allow_blank=True, trim_whitespace=False), max_length=1000)
    question = Text(
        max_length=settings.LASTRO_MAX_QUESTION_LENGTH, default=None, allow_null=True, allow_blank=True
    )

    def validate_answer(self, answer: str) -> str:
        if not answer.strip():
            raise serializers.ValidationError("This field may not be blank.")
        return answer

    def validate_sources(self, sources: list[str]) -> list[str]:
        limit = settings.LASTRO_MAX_VERIFY_SOURCES_LENGTH
        if sum(map(len, sources)) > limit:
            raise serializers.ValidationError(f"Together the sources may have at most {limit} characters.")
        return sources


class EvidenceSerializer(serializers.Serializer[Any]):
    source = serializers.IntegerField(help_text="Its place in `sources`, from 0.")  # type: ignore[assignment]
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()


class CheckedClaimSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    confidence = serializers.FloatField()
    evidence = EvidenceSerializer(many=True)
    source_valid = serializers.BooleanField()
    correction = serializers.CharField(allow_null=True, help_text="What the source says instead.")
    alignment = serializers.CharField()
    votes = serializers.DictField(child=serializers.BooleanField())


class AlignmentSerializer(serializers.Serializer[Any]):
    mean = serializers.FloatField()
    exact_share = serializers.FloatField()
    unaligned_share = serializers.FloatField()


class VerificationSerializer(serializers.Serializer[Any]):
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    score = serializers.FloatField()
    claims = CheckedClaimSerializer(many=True)
    patterns = serializers.ListField(child=serializers.DictField(), default=list)
    support_ratio = serializers.FloatField()
    grounding = serializers.FloatField()
    alignment = AlignmentSerializer()

    def get_fields(self) -> dict[str, Any]:
        # As an attribute it would hide the serializer's own is_valid().
        return super().get_fields() | {"is_valid": serializers.BooleanField()}


class Verify(ApiView):
    largest_body = 2 * 2**20
    main_field = "sources"

    @extend_schema(request=TextToVerify, responses=VerificationSerializer)
    def post(self, request: Request) -> Response:
        """Checks every claim of a text against the sources that you send."""
        with hidden_from_models(rules_for(self.viewer)), within_budget(self.viewer.site_id):
            verification = verify(**self.validated(TextToVerify), judge=configured_judge())
        return Response(VerificationSerializer(verification).data)
