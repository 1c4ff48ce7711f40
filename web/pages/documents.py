"""The documents page: adding files, following them, and replacing, retrying or deleting one."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from assistant import ingest
from assistant.documents.library import MOST_FOUND, entries_of, find_documents
from assistant.documents.rights import require_right_to_change
from assistant.documents.visibility import shown_documents
from retrieval.documents import Declared, same_upload
from retrieval.models import Document, Status
from retrieval.readers import READERS
from tenancy.audit import has_done
from tenancy.signed_in import viewers_of
from tenancy.viewer import Viewer
from web.pages.base import SitePage
from web.pages.uploads import EditForm, FilterForm, UploadForm

_LISTED = 25


def listing(viewer: Viewer, documents: Any, number: str | None) -> dict[str, Any]:
    """Returns the context for pages/document_list.html."""
    listed = Paginator(documents, _LISTED).get_page(number)
    entries = entries_of(viewer, list(listed))
    return {"listed": listed, "entries": entries, "waiting": any(each.is_pending for each in entries)}


class Documents(SitePage):
    section = "documents"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(UploadForm(self.viewer))

    def post(self, request: HttpRequest) -> HttpResponse:
        """Adds each file on its own, so a refused one blocks no other. The script sends one at a time."""
        form, files = UploadForm(self.viewer, request.POST), request.FILES.getlist("files")
        if not files:
            form.add_error(None, _("Choose at least one file."))
        outcomes = [self._add(each, form) for each in files] if form.is_valid() else []
        problems = [str(cause) for causes in form.errors.values() for cause in causes]
        status = 400 if problems or any(each["refused"] for each in outcomes) else 200
        if request.get_preferred_type(["text/html", "application/json"]) == "application/json":
            return JsonResponse(outcomes[0] if outcomes else {"text": " ".join(problems)}, status=status)
        if status == 400:
            return self._show(form, status, outcomes=outcomes, problems=problems)
        messages.success(request, _("Received. Each file answers as soon as it is ready."))
        return redirect(reverse("documents", query={"site": self.viewer.site_id}))

    def _add(self, upload: "File[bytes]", form: UploadForm) -> dict[str, Any]:
        outcome, declared = {"name": upload.name, "refused": False, "text": _("Received")}, form.declared()
        try:
            same = same_upload(self.viewer, upload, declared)
            if same and same.status != Status.FAILED:
                return outcome | {"text": _("Already here")}
            declared = replace(declared, external_id=same.external_id if same else "")
            ingest.submit_file(self.viewer, upload, declared, form.cleaned_data["same_name"])
        except ingest.SameName as question:
            return outcome | {"refused": True, "text": str(question), "asks": True}
        except ValidationError as error:
            return outcome | {"refused": True, "text": " ".join(error.messages)}
        return outcome

    def _show(self, form: UploadForm, status: int = 200, **context: Any) -> HttpResponse:
        viewer, filters = self.viewer, FilterForm(self.request.GET)
        found: Any = []
        if not filters.is_valid():
            status = 400
        elif query := filters.cleaned_data["q"]:
            found = find_documents(viewer, query, is_official_answer=False, **filters.lookups(viewer))
        else:
            found = shown_documents(viewer, is_official_answer=False, **filters.lookups(viewer))
        return self.page(
            "pages/documents.html",
            status,
            form=form,
            filters=filters,
            capped=isinstance(found, list) and len(found) == MOST_FOUND,
            failed=shown_documents(viewer, is_official_answer=False, status=Status.FAILED).count(),
            suffixes=",".join(filter(None, READERS)),
            largest=settings.LASTRO_MAX_FILE_BYTES,
            **listing(viewer, found, self.request.GET.get("page")),
            **context,
        )


class DocumentPage(SitePage):
    section = "documents"

    def document(self, id: UUID) -> Document:
        """Returns the document as the person may see it and switches to its site, or raises Http404."""
        for viewer in viewers_of(self.request):
            for document in shown_documents(viewer, pk=id)[:1]:
                self.enter(viewer.site_id)
                return document
        raise Http404

    def changeable(self, id: UUID) -> Document:
        document = self.document(id)
        require_right_to_change(self.viewer, document)
        return document


class Retry(DocumentPage):
    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        document = self.document(id)
        try:
            ingest.retry(self.viewer, document)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
        return redirect(reverse("documents", query=request.GET) if request.POST.get("listed") else _url(id))


class Replace(DocumentPage):
    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        document = self.document(id)
        try:
            if not (files := request.FILES.getlist("file")):
                raise ValidationError(_("Choose the file of the new version."))
            ingest.replace_file(self.viewer, document, files[0], Declared())
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
        else:
            messages.success(request, _("The new version was received."))
        return redirect(_url(id))


class Edit(DocumentPage):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        document = self.changeable(id)
        return self.page("pages/document_edit.html", document=document, form=EditForm(self.viewer, document))

    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        document = self.changeable(id)
        form = EditForm(self.viewer, document, request.POST)
        try:
            if form.is_valid():
                ingest.edit_document(self.viewer, document, **form.changes())
                messages.success(request, _("Saved."))
                return redirect(_url(id) if shown_documents(self.viewer, pk=id).count() else "documents")
        except ValidationError as error:
            form.add_error(None, error.messages)
        return self.page("pages/document_edit.html", 400, document=document, form=form)


class Delete(DocumentPage):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        document = self.changeable(id)
        return self.page("pages/document_delete.html", document=document, parts=document.children.count())

    def post(self, request: HttpRequest, id: UUID) -> HttpResponse:
        if not has_done(request.user.pk, "document_deleted", f"document:{id}"):
            document = self.document(id)
            ingest.delete_document(self.viewer, document)
        messages.success(request, _("The document was deleted."))
        return redirect("documents")


def _url(id: UUID) -> str:
    return reverse("document", args=[id])
