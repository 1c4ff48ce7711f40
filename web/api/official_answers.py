"""The API for official answers. It is for staff; everyone else meets them through ask and search."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.models import OfficialAnswer
from assistant.official import keeping
from assistant.official.returns import return_outdated
from assistant.official_answers import delete_answer, keep_answer
from defense.policy import rules_for
from web.api.base import ApiView, PageQuery
from web.api.documents import page_of
from web.api.fields import Names, Text


class OfficialContent(serializers.Serializer[Any]):
    question = Text(max_length=keeping.LONGEST_QUESTION)
    text = Text(max_length=keeping.LONGEST_TEXT)
    groups = Names(required=False, max_length=100, help_text="Who is served it. None: the whole site.")
    sources = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        max_length=keeping.MOST_SOURCES,
        help_text="The ids of the documents that it rests on.",
    )
    wordings = serializers.ListField(
        child=Text(max_length=keeping.LONGEST_QUESTION),
        required=False,
        max_length=keeping.MOST_WORDINGS,
        help_text="Other ways to ask it.",
    )
    review_on = serializers.DateField(required=False, help_text="The last day that it is served.")

    def to_internal_value(self, data: Any) -> Any:
        if type(data) is dict:  # null says the same as leaving the field out
            data = {name: value for name, value in data.items() if value is not None}
        return super().to_internal_value(data)


class OfficialAnswerSerializer(serializers.ModelSerializer[OfficialAnswer]):
    document_id = serializers.UUIDField(help_text="The document that search finds, and that answers cite.")
    groups = serializers.ListField(source="document.groups", child=serializers.CharField())
    sources = serializers.SerializerMethodField()
    wordings = serializers.SerializerMethodField()
    owner = serializers.CharField(source="owner.shown_name", allow_null=True)
    verified_by = serializers.CharField(source="verified_by.shown_name", allow_null=True)
    returned_for = serializers.SerializerMethodField(help_text="Why it is not served now, or null.")

    class Meta:
        model = OfficialAnswer
        fields = [
            "id",
            "document_id",
            "question",
            "text",
            "groups",
            "sources",
            "wordings",
            "owner",
            "verified_by",
            "verified_at",
            "review_on",
            "returned_for",
        ]

    def get_sources(self, official: OfficialAnswer) -> list[UUID]:
        return list(keeping.content_of(official).sources)

    def get_wordings(self, official: OfficialAnswer) -> list[str]:
        return list(keeping.content_of(official).wordings)

    def get_returned_for(self, official: OfficialAnswer) -> str | None:
        return official.returned_for or None


class _ForStaff(ApiView):
    main_field = "text"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not self.viewer.is_staff:
            raise PermissionDenied("Only reviewers and administrators manage official answers.")

    def answers(self, **lookups: Any) -> QuerySet[OfficialAnswer]:
        return_outdated(OfficialAnswer.objects.of_tenant(self.viewer.site_id).filter(**lookups))
        own = OfficialAnswer.objects.for_viewer(self.viewer).filter(**lookups)
        return own.select_related("document", "owner", "verified_by").prefetch_related("sources", "wordings")

    def reply(self, id: UUID, status: int = 200) -> Response:
        shown = OfficialAnswerSerializer(get_object_or_404(self.answers(pk=id))).data
        return Response(rules_for(self.viewer).mask_within(shown), status=status)


class OfficialAnswers(_ForStaff):
    @extend_schema(
        operation_id="official_answers_list",
        parameters=[PageQuery],
        responses=page_of(OfficialAnswerSerializer),
    )
    def get(self, request: Request) -> Response:
        """The official answers that you may read or last verified, the first due for review first."""
        page = self.paginated(self.answers(), OfficialAnswerSerializer)
        page.data["results"] = rules_for(self.viewer).mask_within(page.data["results"])
        return page

    @extend_schema(request=OfficialContent, responses={201: OfficialAnswerSerializer})
    def post(self, request: Request) -> Response:
        """Keeps an answer, or replaces that of this question and groups. Wait for `pending_jobs` to be 0."""
        return self.reply(
            keep_answer(self.viewer, keeping.Content(**self.validated(OfficialContent))).pk, 201
        )


class OneOfficialAnswer(_ForStaff):
    @extend_schema(responses=OfficialAnswerSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """An official answer, and whether it has gone back to its owner."""
        return self.reply(id)

    @extend_schema(request=OfficialContent, responses=OfficialAnswerSerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Changes the fields given, and verifies the answer anew. An empty object only verifies it."""
        official, given = (
            get_object_or_404(self.answers(pk=id)),
            OfficialContent(data=request.data, partial=True),
        )
        given.is_valid(raise_exception=True)
        keep_answer(self.viewer, replace(keeping.content_of(official), **given.validated_data), official)
        return self.reply(id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Deletes it, and its text from past answers."""
        delete_answer(self.viewer, get_object_or_404(self.answers(pk=id)))
        return Response(status=204)
