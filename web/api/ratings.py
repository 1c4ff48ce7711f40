"""Ratings of answers, and their report. These two routes are in camelCase, as their clients are."""

import hmac
import time
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.authentication import get_authorization_header
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from feedback.models import DOWN, UP, Rating, Reason
from feedback.rating import rate
from feedback.report import WINDOWS, report
from tenancy.models import Site
from tenancy.viewer import Role
from verification.models import Answer
from web.api.base import ApiView, Page
from web.api.fields import Text

_OPTIONAL: dict[str, Any] = {"default": None, "allow_blank": True, "allow_null": True}


class RatingSerializer(serializers.Serializer[Any]):
    organizationId = Text(help_text="Its slug.")
    siteId = Text(help_text="Its slug.")
    aiInteractionId = Text(help_text="An answer's `id`.")
    rating = serializers.ChoiceField([UP, DOWN])
    userId = serializers.CharField(max_length=500, help_text="Tells your own users apart.", **_OPTIONAL)
    reason = serializers.ChoiceField(Reason.values, **_OPTIONAL)
    commentTag = serializers.SlugField(max_length=50, **_OPTIONAL)


class RatedSerializer(serializers.Serializer[Any]):
    success = serializers.BooleanField()
    feedbackId = serializers.UUIDField()
    correlationId = serializers.UUIDField()
    durationMs = serializers.IntegerField()


class RateAnswer(ApiView):
    @extend_schema(request=RatingSerializer, responses=RatedSerializer, tags=["ratings"])
    def post(self, request: Request) -> Response:
        """Rates an answer. A second rating from the same key's user and `userId` replaces the first."""
        started, given = time.perf_counter(), self.validated(RatingSerializer)
        answers = Answer.objects.for_viewer(self.viewer).select_related("site__organization")
        answer = get_object_or_404(
            answers,
            pk=given["aiInteractionId"],
            site__slug=given["siteId"],
            site__organization__slug=given["organizationId"],
        )
        optional = [given[name] or "" for name in ("reason", "commentTag", "userId")]
        rating, correlation_id = rate(self.viewer, answer, given["rating"], *optional)
        return Response(
            {
                "success": True,
                "feedbackId": rating.pk,
                "correlationId": correlation_id,
                "durationMs": round((time.perf_counter() - started) * 1000),
            }
        )


class ReportQuery(serializers.Serializer[Any]):
    organizationId = Text(default=None)
    siteId = Text(default=None)
    rating = serializers.ChoiceField([UP, DOWN], default=None, help_text="Filters the list alone.")
    window = serializers.ChoiceField(list(WINDOWS), default="day")
    limit = serializers.IntegerField(min_value=0, default=Page.default_limit, help_text="At most 1000.")


class ReportSerializer(serializers.Serializer[Any]):
    success = serializers.BooleanField()
    timestamp = serializers.DateTimeField()
    window = serializers.CharField()
    filters = serializers.DictField()
    summary = serializers.DictField(help_text="Totals, rates and `byReason`.")
    correlation = serializers.DictField(help_text="The same by confidence, model, provider and more.")
    metrics = serializers.DictField(help_text="The last day's rates, and where negative ratings fall.")
    feedbacks = serializers.ListField(child=serializers.DictField(), help_text="Newest first.")


class RatingsReport(ApiView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.sees_every_tenant = _has_admin_secret(request)
        if self.sees_every_tenant:
            request.authenticators, self.permission_classes = (), ()
        super().initial(request, *args, **kwargs)

    @extend_schema(parameters=[ReportQuery], responses=ReportSerializer, tags=["ratings"])
    def get(self, request: Request) -> Response:
        """Ratings, summed and broken down. An admin's key sees its site, and ADMIN_SECRET every site."""
        if not self.sees_every_tenant and self.viewer.role != Role.ADMIN:
            raise exceptions.PermissionDenied("Only an admin's key can read this report.")
        query, now = ReportQuery(data=request.query_params), timezone.now()
        query.is_valid(raise_exception=True)
        filters = dict(query.validated_data)
        window, filters["limit"] = filters.pop("window"), min(filters["limit"], Page.max_limit)
        ratings = self._ratings(filters["organizationId"], filters["siteId"])
        figures = report(ratings, now, window, filters["rating"], filters["limit"])
        return Response({"success": True, "timestamp": now, "window": window, "filters": filters, **figures})

    def _ratings(self, organization: str | None, site: str | None) -> QuerySet[Rating]:
        ratings = Rating.unscoped.all() if self.sees_every_tenant else Rating.objects.for_viewer(self.viewer)
        if named := {
            key: slug for key, slug in [("organization__slug", organization), ("slug", site)] if slug
        }:
            return ratings.filter(site__in=Site.objects.filter(**named))
        return ratings


def _has_admin_secret(request: Request) -> bool:
    scheme, _, given = get_authorization_header(request).partition(b" ")
    secret = settings.ADMIN_SECRET.encode()
    return bool(secret) and scheme.lower() == b"bearer" and hmac.compare_digest(given.strip(), secret)
