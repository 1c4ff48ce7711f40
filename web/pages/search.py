"""Passages by relevance and trust, with filters."""

from datetime import UTC, datetime, time
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from assistant.search import Results, search
from inference import InferenceError
from retrieval.masks import dated_for
from retrieval.models import Chunk, SourceType
from retrieval.search.hits import Hit
from retrieval.text.terms import keywords
from tenancy.viewer import Viewer
from trust.formulas import HIGH_TRUST
from web.pages.base import SitePage
from web.pages.highlights import chunk_pieces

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
    type = forms.ChoiceField(required=False, choices=[("", _("Any type")), *SourceType.choices])
    since = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", _("The last day comes before the first."))

    @property
    def is_narrowed(self) -> bool:
        return any(self.cleaned_data[name] for name in ("type", "since", "until"))

    def where(self, viewer: Viewer) -> Q:
        """Returns the filter on chunks. A document with no date of its own is dated by its upload."""
        given = self.cleaned_data
        where = Q(document__source_type=given["type"]) if given["type"] else Q()
        for day, bound, time_of_day in [(given["since"], "gte", time.min), (given["until"], "lte", time.max)]:
            if day:
                dated, moment = dated_for(viewer, "document__"), datetime.combine(day, time_of_day, UTC)
                undated = ~dated & Q(**{f"document__uploaded_at__{bound}": moment})
                where &= dated & Q(**{f"document__published_at__{bound}": moment}) | undated
        return where


def found_passage(chunk: Chunk, spans: list[tuple[int, int]]) -> dict[str, Any]:
    """Returns the context for pages/found.html: the chunk with these spans highlighted."""
    start, end = spans[0]
    return {
        "chunk": chunk,
        "quote": chunk.text[start:end],
        "location": chunk.location_at(start),
        "pieces": chunk_pieces(chunk, [(*span, "found") for span in spans]),
    }


def _at_closest_sentence(hit: Hit, query: str) -> dict[str, Any]:
    """Highlights the closest sentence. Shared words outrank meaning, which favours any short line."""
    asked = {term for keyword in keywords(query, hit.chunk.language) for term in keyword.terms}
    scored = zip(hit.chunk.sentences, hit.sentence_terms, hit.sentence_cosines, strict=True)
    closest = max(scored, key=lambda each: (each[0].kind != "heading", bool(asked & each[1]), each[2]))[0]
    return found_passage(hit.chunk, [(closest.start, closest.end)])


def filter_counts(found: Results, threshold: float) -> dict[str, Any]:
    """Returns the context for pages/filter_counts.html."""
    suggestion = found.suggestion and vars(found.suggestion)
    return {"shown": len(found.results), "total": found.total, "threshold": threshold, "lower": suggestion}


class Search(SitePage):
    section = "search"

    def get(self, request: HttpRequest) -> HttpResponse:
        form = SearchForm(request.GET)
        if not form.is_valid() or not form.cleaned_data["q"]:
            return self.page("pages/search.html", 400 if form.errors else 200, form=form)
        try:
            found = search(
                self.viewer, form.cleaned_data["q"], _RESULTS, form.trust_threshold(), form.where(self.viewer)
            )
        except InferenceError:
            form.add_error(None, _("The models are not available right now. Search again in a moment."))
            return self.page("pages/search.html", 503, form=form)
        counts = filter_counts(found, form.trust_threshold())
        results = [_at_closest_sentence(hit, form.cleaned_data["q"]) for hit in found.results]
        return self.page("pages/search.html", form=form, results=results, counts=counts)
