from django.urls import include, path

from config import metrics, refusals
from tenancy import admin

handler500 = refusals.server_error

urlpatterns = [
    path("metrics", metrics.view),
    path("admin/", admin.site.urls),
    path("", include("assistant.api.urls")),
    path("", include("assistant.pages.urls")),
]
