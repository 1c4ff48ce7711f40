"""A document's text, opened at a passage, and its original file."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from assistant.documents.library import entries_of
from assistant.documents.originals import original_for
from assistant.documents.visibility import shown_chunks, shown_documents
from assistant.models import OfficialAnswer
from retrieval.models import Document
from retrieval.readers.base import split_name
from web.pages.documents import DocumentPage, listing
from web.pages.official import seal_of
from web.pages.source_text import Marked, lay_out

_CHUNKS_SHOWN = 40
_CHECKED_FOR_A_LINK = 200


class PassageForm(forms.Form):
    passage = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)
    start = forms.IntegerField(min_value=0, required=False)
    end = forms.IntegerField(min_value=0, required=False)


class Source(DocumentPage):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        document = self.document(id)
        viewer, marked = self.viewer, self._marked(document)
        parts = shown_documents(viewer, parent=id)
        return self.page(
            "pages/document.html",
            document=document,
            entry=next(iter(entries_of(viewer, [document])), None),
            holders=shown_documents(viewer, pk=document.parent_id)[:1] if document.parent_id else [],
            marked=marked,
            **self._official(document),
            has_original=bool(original_for(viewer, document, _CHECKED_FOR_A_LINK)),
            **self._text(document, marked),
            **listing(viewer, parts, request.GET.get("page")),
        )

    def _official(self, document: Document) -> dict[str, Any]:
        if not document.is_official_answer:
            return {}
        managed = OfficialAnswer.objects.for_viewer(self.viewer).filter(document=document.pk).first()
        official = OfficialAnswer.objects.of_tenant(document.site_id).get(document=document.pk)
        return {"managed": managed, "official": not official.returned_for and seal_of(self.viewer, official)}

    def _marked(self, document: Document) -> Marked | None:
        form = PassageForm(self.request.GET)
        if not form.is_valid() or not (id := form.cleaned_data["passage"]):
            return None
        for chunk in shown_chunks(self.viewer, pk=id, document=document.pk)[:1]:
            start, end = form.cleaned_data["start"] or 0, form.cleaned_data["end"] or len(chunk.text)
            return Marked(chunk, start, min(end, len(chunk.text)))
        return None

    def _text(self, document: Document, marked: Marked | None) -> dict[str, Any]:
        own = {"document": document.pk, "born_of": None}
        number: Any = self.request.GET.get("part")
        if marked and not number:
            before = shown_chunks(self.viewer, start__lt=marked.chunk.start, **own).count()
            number = before // _CHUNKS_SHOWN + 1
        shown: Any = shown_chunks(self.viewer, **own)
        stretch = Paginator(shown, _CHUNKS_SHOWN).get_page(number)
        chunks = list(stretch)
        starts = [chunk.start for chunk in chunks]
        corrected = shown_chunks(self.viewer, document=document.pk, born_of__isnull=False, start__in=starts)
        return {
            "stretch": stretch,
            "paragraphs": lay_out(chunks, corrected[:], marked),
            "partial": any(chunk.partial for chunk in chunks),
            "withheld": any(chunk.withheld for chunk in chunks),
        }


class Original(DocumentPage):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponseBase:
        """Sends the file as a download of no known type, so that no browser runs it as one of our pages."""
        document = self.document(id)
        revision = original_for(self.viewer, document)
        if revision is None or not revision.file.storage.exists(revision.file.name):
            messages.error(request, _("The original file is not available to you. Its text is below."))
            return redirect("document", id)
        stem, suffix = split_name(revision.file_name)
        name = " ".join((stem or document.title or "document").replace("/", " ").split()) + suffix
        return FileResponse(
            revision.file.open("rb"),
            as_attachment=True,
            filename=name,
            content_type="application/octet-stream",
        )
