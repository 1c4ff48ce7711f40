"""Passages by relevance and trust, with a threshold."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from assistant.pages.base import SitePage
from assistant.pages.passages import UNOPENED_RESULTS
from assistant.searching import Results, search
from inference import InferenceError
from trust.formulas import HIGH_TRUST

_RESULTS = 20
_OUT_OF_RANGE = _("A trust threshold is a number from 0 to 1.")


class ThresholdForm(forms.Form):
    high_trust = forms.BooleanField(required=False)
    threshold = forms.FloatField(
        min_value=0,
        max_value=1,
        required=False,
        error_messages=dict.fromkeys(["invalid", "min_value", "max_value"], _OUT_OF_RANGE),
    )

    def trust_threshold(self) -> float:
        """The stricter of the two controls."""
        return max(HIGH_TRUST * self.cleaned_data["high_trust"], self.cleaned_data["threshold"] or 0)


class SearchForm(ThresholdForm):
    q = forms.CharField(max_length=settings.LASTRO_MAX_QUESTION_LENGTH, required=False)


def filter_counts(found: Results, threshold: float) -> dict[str, Any]:
    """For pages/filter_counts.html."""
    suggestion = found.suggestion and vars(found.suggestion)
    return {"shown": len(found.results), "total": found.total, "threshold": threshold, "lower": suggestion}


class Search(SitePage):
    def get(self, request: HttpRequest) -> HttpResponse:
        form = SearchForm(request.GET)
        if not form.is_valid() or not form.cleaned_data["q"]:
            return self.page("pages/search.html", 400 if form.errors else 200, form=form)
        try:
            found = search(self.viewer, form.cleaned_data["q"], _RESULTS, form.trust_threshold())
        except InferenceError:
            form.add_error(None, _("The models are not available right now. Search again in a moment."))
            return self.page("pages/search.html", 503, form=form)
        request.session[UNOPENED_RESULTS] = [hit.chunk.pk for hit in found.results]
        counts = filter_counts(found, form.trust_threshold())
        return self.page("pages/search.html", form=form, hits=found.results, counts=counts)
