"""The read-only admin page of passages and their trust."""

from django.contrib import admin
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from retrieval.models import Chunk
from retrieval.text.words import shortened
from tenancy.viewer import STAFF_ROLES
from web.admin.base import ReadOnlyAdmin, site
from web.admin.base.masked_search import MaskedSearch
from web.dashboards.trust_history import dimensions_of
from web.templatetags import lastro


@admin.register(Chunk, site=site)
class ChunkAdmin(MaskedSearch, ReadOnlyAdmin):
    roles = STAFF_ROLES
    list_display = ["beginning", "document", "place", "trust"]
    list_filter = ["site", "language"]
    list_select_related = ["document"]
    linked_by = ["document"]
    search_fields = ["text", "document__title"]
    fields = ["document", "place", "text", "trust", "why"]

    @admin.display(description=_("text"))
    def beginning(self, chunk: Chunk) -> str:
        return shortened(chunk.text, 100)

    @admin.display(description=_("location"))
    def place(self, chunk: Chunk) -> str:
        return lastro.place(chunk.location)

    @admin.display(description=_("trust"), ordering="trust_score")
    def trust(self, chunk: Chunk) -> str:
        return render_to_string("pages/badge.html", lastro.trust_badge(chunk))

    @admin.display(description=_("dimensions"))
    def why(self, chunk: Chunk) -> str:
        return render_to_string("pages/dimensions.html", dimensions_of(chunk.site_id, [chunk])[chunk.pk])
