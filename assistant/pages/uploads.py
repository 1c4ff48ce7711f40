"""The documents page's forms."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from retrieval.documents import Declared
from retrieval.models import PENDING, Channel, SourceType, Status
from tenancy.models import Group
from tenancy.viewer import Viewer

UNDECLARED = [("", _("not declared"))]


class DescriptionForm(forms.Form):
    """What is said of all the files of one upload."""

    groups = forms.MultipleChoiceField(
        label=_("Who may read them"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("With none chosen, everyone at this site."),
    )
    partial_groups = forms.MultipleChoiceField(
        label=_("Who may read them masked"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("With figures and personal data hidden."),
    )
    source_type = forms.ChoiceField(label=_("Type"), choices=UNDECLARED + SourceType.choices, required=False)
    channel = forms.ChoiceField(label=_("Channel"), choices=UNDECLARED + Channel.choices, required=False)
    published_at = forms.DateTimeField(
        label=_("Date"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )

    def __init__(self, viewer: Viewer, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        groups = Group.objects.for_viewer(viewer).values_list("name", flat=True)
        names = groups if viewer.is_staff else sorted(viewer.groups)
        for name in ("groups", "partial_groups"):
            self.fields[name].choices = [(each, each) for each in names]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("partial_groups") and self.cleaned_data.get("groups") == []:
            self.add_error("groups", _("Also choose who may read them whole."))

    def declared(self) -> Declared:
        return Declared(**self.cleaned_data)


class FilterForm(forms.Form):
    q = forms.CharField(max_length=200, required=False)
    status = forms.ChoiceField(
        required=False,
        choices=[
            ("", _("Any status")),
            (Status.READY, _("Ready")),
            ("pending", _("Being read")),
            (Status.FAILED, _("Failed")),
        ],
    )
    type = forms.ChoiceField(required=False, choices=[("", _("Any type")), *SourceType.choices])
    mine = forms.BooleanField(required=False)

    def lookups(self, viewer: Viewer) -> dict[str, Any]:
        """Attachments and a mailbox's messages are listed only when something is looked for."""
        given = self.cleaned_data
        statuses = PENDING if given["status"] == "pending" else [given["status"]]
        wanted: list[tuple[object, dict[str, Any]]] = [
            (given["status"], {"status__in": statuses}),
            (given["type"], {"source_type": given["type"]}),
            (given["mine"], {"uploaded_by": viewer.user_id}),
            (not (given["q"] or given["status"] or given["type"]), {"parent": None}),
        ]
        return {name: value for applies, lookup in wanted if applies for name, value in lookup.items()}
