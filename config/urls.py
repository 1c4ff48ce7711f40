"""The root URL configuration."""

from django.urls import include, path

from config.http import metrics, refusals
from web.admin.base import site

handler500 = refusals.server_error

urlpatterns = [
    path("metrics", metrics.view),
    path("admin/", site.urls),
    path("", include("web.api.urls")),
    path("", include("web.pages.urls")),
]
