"""The routes of the REST API, the OpenAI-compatible endpoint and the MCP server."""

from django.http import HttpRequest, JsonResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from web.api import (
    answers,
    chunks,
    completions,
    documents,
    feedback,
    mcp,
    official_answers,
    ratings,
    rows,
    screen,
    search,
    status,
    verify,
)


@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "Not found."}, status=404)


urlpatterns = [
    path("healthz", status.Health.as_view()),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    path("api/v1/status", status.SiteStatus.as_view()),
    path("api/v1/documents", documents.Documents.as_view()),
    path("api/v1/documents/<uuid:id>", documents.OneDocument.as_view()),
    path("api/v1/documents/<uuid:id>/retry", documents.Retry.as_view()),
    path("api/v1/documents/<uuid:id>/chunks", chunks.DocumentChunks.as_view()),
    path("api/v1/chunks/<int:id>", chunks.OneChunk.as_view()),
    path("api/v1/chunks/<int:id>/history", chunks.ChunkHistory.as_view()),
    path("api/v1/chunks/<int:id>/feedback", feedback.ChunkFeedback.as_view()),
    path("api/v1/search", search.Search.as_view()),
    path("api/v1/ask", answers.Ask.as_view()),
    path("api/v1/answers/<uuid:id>", answers.OneAnswer.as_view()),
    path("api/v1/answers/<uuid:id>/rows/<int:n>.csv", rows.AnswerRows.as_view()),
    path("api/v1/official-answers", official_answers.OfficialAnswers.as_view()),
    path("api/v1/official-answers/<uuid:id>", official_answers.OneOfficialAnswer.as_view()),
    path("api/v1/verify", verify.Verify.as_view()),
    path("api/ai/feedback", ratings.RateAnswer.as_view()),
    path("api/admin/ai/feedback", ratings.RatingsReport.as_view()),
    path("api/v1/screen", screen.Screen.as_view()),
    re_path("^api/", not_found),
    path("v1/chat/completions", completions.ChatCompletions.as_view()),
    path("v1/models", completions.Models.as_view()),
    path("v1/models/<str:model>", completions.OneModel.as_view()),
    re_path("^v1/", completions.Unknown.as_view()),
    path("mcp", mcp.Mcp.as_view()),
]
