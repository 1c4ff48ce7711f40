"""Checking a pasted text against the documents."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from assistant.check import Checked, check_text
from defense.hallucinations import Pattern
from inference import InferenceError
from retrieval.text.courtesies import without_frame
from verification.verifier import CheckedClaim, Verdict
from web.pages.base import SitePage
from web.pages.highlights import claim_pieces, keyed
from web.pages.search import found_passage
from web.waiting import while_client_waits

_WARNINGS = {
    Pattern.FABRICATED_SOURCE.value: _("It names a source that the documents do not have."),
    Pattern.OMISSION.value: _("It leaves out an exception, a condition or a warning."),
    Pattern.AGGREGATOR_BIAS.value: _("It cites a copy in place of the original."),
    Pattern.SKIPPED_STEPS.value: _("It skips a step of the procedure."),
    Pattern.RUNTIME_ERROR_HALLUCINATION.value: _("It reports an error that the documents do not have."),
    Pattern.CONFLICTING_SUMMARIES.value: _("It contradicts itself."),
}
_GUARD_FAILED = _("One of the checks could not be run.")


class TextForm(forms.Form):
    answer = forms.CharField(
        max_length=settings.LASTRO_MAX_VERIFY_ANSWER_LENGTH,
        error_messages={
            "required": _("Paste a text first."),
            "max_length": _("This text has %(show_value)d characters. Shorten it to %(limit_value)d."),
        },
    )
    question = forms.CharField(max_length=settings.LASTRO_MAX_QUESTION_LENGTH, required=False)

    def clean_answer(self) -> str:
        return self.cleaned_data["answer"].replace("\r\n", "\n")


class Check(SitePage):
    section = "check"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.page("pages/check.html", form=TextForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        form, status = TextForm(request.POST), 400
        if form.is_valid():
            text, question = form.cleaned_data["answer"], form.cleaned_data["question"]
            try:
                with while_client_waits(request.META, settings.LASTRO_CHECK_SECONDS):
                    checked = check_text(self.viewer, without_frame(text), question=question or None)
                return self.page("pages/check.html", form=form, **_report(text, checked))
            except ValidationError as error:
                form.add_error(None, error)
            except InferenceError:
                form.add_error(None, _("The models are not available right now. Send it again in a moment."))
                status = 503
        return self.page("pages/check.html", status, form=form)


def _report(text: str, checked: Checked) -> dict[str, Any]:
    found = checked.verification.claims
    claims = keyed("claim", [asdict(claim) | {"sources": _sources(claim, checked)} for claim in found])
    counts = Counter(claim.verdict for claim in found)
    return {
        "pieces": claim_pieces(text, claims),
        "claims": claims,
        "notes": checked.notes,
        "counts": [(verdict, counts[verdict]) for verdict in reversed(Verdict) if counts[verdict]],
        "conflicts": [
            found_passage(other.hit.chunk, [(at, at + len(other.text))])
            for other in checked.conflicts
            if (at := other.hit.chunk.text.find(other.text)) >= 0
        ],
        "warnings": [
            (_WARNINGS.get(each.kind, _GUARD_FAILED), text[each.start : each.end], each.correction)
            for each in checked.patterns
        ],
    }


def _sources(claim: CheckedClaim, checked: Checked) -> list[dict[str, Any]]:
    """Returns a claim's source passages. An unconfirmed claim gets none, as they would seem to confirm it."""
    evidence = claim.evidence if claim.verdict in (Verdict.SUPPORTED, Verdict.CONTRADICTED) else ()
    if claim.verdict == Verdict.CONTRADICTED:
        evidence = evidence[:1]  # the one that the correction quotes
    sources = list(dict.fromkeys(each.source for each in evidence))
    return [
        found_passage(checked.chunks[source], [(e.start, e.end) for e in evidence if e.source == source])
        for source in sources
    ]
