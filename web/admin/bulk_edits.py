"""Changing many documents at once, and managing those that an administrator may not read."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib.admin.helpers import AdminForm
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from assistant.ingest import delete_document, edit_document
from retrieval.audience import readable_by
from retrieval.models import Channel, Document, DocumentKind, SourceType
from tenancy.models import Group
from tenancy.signed_in import viewers_of
from tenancy.viewer import Role, Viewer
from web.admin.base import ScopedAdmin

_UNCHANGED = [("", _("unchanged"))]
_LISTED = 100


class ReadersForm(forms.Form):
    groups = forms.MultipleChoiceField(
        label=_("Who may read them"), required=False, widget=forms.CheckboxSelectMultiple
    )
    partial_groups = forms.MultipleChoiceField(
        label=_("Who may read them masked"), required=False, widget=forms.CheckboxSelectMultiple
    )
    everyone = forms.BooleanField(
        label=_("Open them to the whole site"),
        required=False,
        help_text=_("With neither this nor a group ticked, their readers stay."),
    )

    def __init__(self, viewers: list[Viewer], data: Any) -> None:
        super().__init__(data)
        names = sorted(set(Group.objects.for_viewer(*viewers).values_list("name", flat=True)))
        for name in ("groups", "partial_groups"):
            self.fields[name].choices = [(each, each) for each in names]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("everyone") and self.cleaned_data.get("groups"):
            self.add_error("everyone", _("Choose groups or the whole site, not both."))

    def changes(self) -> dict[str, Any]:
        given = self.cleaned_data
        changes = {name: value for name, value in given.items() if value and name != "everyone"}
        if given["everyone"] or given["groups"]:
            changes |= {name: given[name] for name in ("groups", "partial_groups")}
        return changes


class BulkForm(ReadersForm):
    source_type = forms.ChoiceField(label=_("Type"), choices=_UNCHANGED + SourceType.choices, required=False)
    channel = forms.ChoiceField(label=_("Channel"), choices=_UNCHANGED + Channel.choices, required=False)
    author = forms.CharField(label=_("Author"), max_length=300, required=False)
    topic = forms.CharField(label=_("Topic"), max_length=50, required=False)
    kind = forms.ChoiceField(label=_("Kind"), choices=_UNCHANGED + DocumentKind.choices, required=False)
    series = forms.CharField(label=_("Series of meetings"), max_length=200, required=False)


def edit_view(admin: ScopedAdmin, request: HttpRequest, documents: list[Document]) -> HttpResponse | None:
    """Shows the bulk edit form. Returns None once the edit is applied, so that Django shows the list."""
    viewers = {document: admin.viewer_for(request, document) for document in documents}
    form = BulkForm(list(set(viewers.values())), request.POST if "apply" in request.POST else None)
    if form.is_valid() and _apply(admin, request, form, viewers):
        return None
    title = gettext("Change %d documents") % len(documents)
    return _page(admin, request, "admin/document_edit.html", title, form, documents=documents)


def delete_chosen(viewers: dict[Document, Viewer]) -> None:
    by_viewer = defaultdict(list)
    for document, viewer in viewers.items():
        by_viewer[viewer].append(document)
    for viewer, documents in by_viewer.items():
        delete_document(viewer, *documents)


def closed_documents(viewers: list[Viewer]) -> QuerySet[Document]:
    closed = Q(pk__in=[])
    for viewer in viewers:
        closed |= Q(site=viewer.site_id) & ~readable_by(viewer)
    return Document.unscoped.filter(closed, parent=None, is_official_answer=False)


def closed_documents_view(admin: ScopedAdmin, request: HttpRequest) -> HttpResponse:
    """Lets an admin manage documents they may not read, without showing titles or text.

    An admin may join any group, so this grants nothing that joining would not.
    """
    if not (viewers := {viewer.site_id: viewer for viewer in viewers_of(request, [Role.ADMIN])}):
        raise PermissionDenied
    closed = closed_documents(list(viewers.values())).select_related("site__organization", "uploaded_by")
    form = ReadersForm(list(viewers.values()), request.POST or None)
    form.fields["chosen"] = forms.ModelMultipleChoiceField(
        closed, error_messages={"required": _("Tick at least one document.")}
    )
    if form.is_valid():
        chosen = {
            document: replace(viewers[document.site_id], groups=tuple(document.groups))
            for document in form.cleaned_data.pop("chosen")
        }
        act = _delete if "delete" in request.POST else _apply
        if act(admin, request, form, chosen):
            return redirect(request.path)
    listed = Paginator(closed, _LISTED).get_page(request.GET.get("page"))
    title = gettext("Documents that you may not read")
    return _page(admin, request, "admin/closed_documents.html", title, form, listed=listed)


def _apply(
    admin: ScopedAdmin, request: HttpRequest, form: ReadersForm, viewers: dict[Document, Viewer]
) -> bool:
    """Edits all the documents or none. A part chosen along with its parent inherits the parent's readers."""
    changes = form.changes()
    own = {name: value for name, value in changes.items() if "groups" not in name}
    chosen = {document.pk for document in viewers}
    try:
        with transaction.atomic():
            for document, viewer in sorted(viewers.items(), key=lambda each: each[0].parent_id is None):
                edit_document(viewer, document, **(own if document.parent_id in chosen else changes))
    except ValidationError as error:
        form.add_error(None, [gettext("Nothing was changed."), *error.messages])
        return False
    admin.message_user(request, gettext("Documents changed: %d") % len(viewers))
    return True


def _delete(
    admin: ScopedAdmin, request: HttpRequest, form: ReadersForm, viewers: dict[Document, Viewer]
) -> bool:
    if "sure" not in request.POST:
        form.add_error(None, gettext("Tick the box to delete them."))
        return False
    delete_chosen(viewers)
    admin.message_user(request, gettext("Documents deleted: %d") % len(viewers))
    return True


def _page(
    admin: ScopedAdmin, request: HttpRequest, template: str, title: str, form: Any, **context: Any
) -> HttpResponse:
    laid_out = AdminForm(form, [(None, {"fields": list(form.base_fields)})], {})
    return admin.page(request, template, title, form=form, adminform=laid_out, **context)
