from django.urls import include, path

from tenancy import admin

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("assistant.api.urls")),
    path("", include("assistant.pages.urls")),
]
