"""The API for screening a text for attacks, violations and personal data."""

from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from defense.models import Direction
from defense.personal import find_personal_data
from defense.records import record_findings, screen_for
from defense.screen import Action, Level
from web.api.answers import MOST_TURNS, TurnSerializer
from web.api.base import ApiView
from web.api.fields import Choice, Verbatim


class TextToScreen(serializers.Serializer[Any]):
    text = Verbatim(max_length=settings.LASTRO_MAX_SCREEN_LENGTH)
    direction = Choice(Direction.values, default=Direction.INPUT)
    history = serializers.ListField(
        child=TurnSerializer(), default=list, max_length=MOST_TURNS, allow_null=True
    )


class FindingSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    confidence = serializers.FloatField()
    severity = serializers.CharField()
    reason = serializers.CharField()
    articles = serializers.ListField(child=serializers.CharField())


class PersonalDataSerializer(serializers.Serializer[Any]):
    type = serializers.CharField(source="kind")
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class ScreeningSerializer(serializers.Serializer[Any]):
    risk_level = serializers.ChoiceField(Level.values, source="screening.risk_level")
    risk_score = serializers.FloatField(source="screening.risk_score")
    recommendation = serializers.CharField(source="screening.recommendation")
    is_compliant = serializers.BooleanField(source="screening.is_compliant")
    action = serializers.ChoiceField(Action.values, source="screening.action")
    patterns = FindingSerializer(many=True, source="screening.patterns")
    violations = FindingSerializer(many=True, source="screening.violations")
    pii = PersonalDataSerializer(many=True)


class Screen(ApiView):
    main_field = "text"

    @extend_schema(request=TextToScreen, responses=ScreeningSerializer)
    def post(self, request: Request) -> Response:
        """Screens a question, an answer or a document. The findings are stored, and the text is not."""
        given = self.validated(TextToScreen)
        text, direction = given["text"], given["direction"]
        earlier = [turn["text"] for turn in given["history"] or [] if turn["role"] == "user"]
        screening = screen_for(self.viewer, text, direction, earlier)
        record_findings(self.viewer.site_id, direction, text, screening.findings)
        return Response(ScreeningSerializer({"screening": screening, "pii": find_personal_data(text)}).data)
