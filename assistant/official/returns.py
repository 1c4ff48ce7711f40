"""When an official answer can no longer be relied on, and so goes back to its owner."""

from typing import Any
from uuid import UUID

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

from assistant.documents.official import take_back
from assistant.documents.rivals import HISTORY_AFTER
from assistant.models import OfficialAnswer, OfficialSource
from defense.models import QuarantinedPassage
from retrieval.audience import not_hidden
from retrieval.models import PROVISIONAL_KINDS, Revision, Status
from tenancy import days
from trust.models import Correction, Link, Relation, Resolution
from verification.models import Citation, Review

Return = OfficialAnswer.Return


def return_outdated(answers: QuerySet[OfficialAnswer]) -> set[UUID]:
    """Returns to their owners those of these answers that are outdated, and gives their ids."""
    reason = Case(*(When(test, then=Value(name.value)) for name, test in _tests().items()))
    outdated = list(answers.filter(returned_for="").annotate(reason=reason).exclude(reason=None))
    for site_id in {each.site_id for each in outdated}:
        take_back({each: each.reason for each in outdated if each.site_id == site_id})
    return {each.pk for each in outdated}


def conflicts_against(official: OfficialAnswer) -> Q:
    """Matches the links that tell against this answer."""
    return _against(official.document_id, official.verified_at, "first", "second") | _against(
        official.document_id, official.verified_at, "second", "first"
    )


def _against(document: Any, verified: Any, ours: str, theirs: str) -> Q:
    """Matches those that have the answer's passage at the end `ours`.

    As with trust scores, a document counts only if all the answer's readers may read it, since the effect
    would reveal it.
    """
    other = f"{theirs}__document"
    is_history = Q(**{f"{other}__published_at__lt": verified - HISTORY_AFTER})
    is_history |= Q(**{f"{other}__kind__in": PROVISIONAL_KINDS})
    is_newer = Q(resolution=Resolution.OPEN, **{f"{other}__uploaded_at__gt": verified}) & ~is_history
    has_won = Q(winner=F(theirs), resolved_at__gt=verified)
    own = Q(relation=Relation.CONTRADICTS, **{f"{ours}__document": document}) & ~Q(**{other: document})
    return own & (is_newer | has_won) & _open_to(theirs, ours)


def _tests() -> dict[Return, Q]:
    since, document = OuterRef("verified_at"), OuterRef("document")
    corrected = Correction.unscoped.filter(status=Correction.Status.APPLIED)
    overruled = Review.unscoped.filter(
        status__in=[Review.Status.REJECTED, Review.Status.EDITED],
        decided_at__gt=since,
        answer__citations__chunk__document=document,  # which it loses once that text is changed
        answer__citations__use=Citation.Use.CITED,
    )
    quarantined = QuarantinedPassage.unscoped.filter(chunk__document=document, finding__released_at=None)
    ends = (("first", "second"), ("second", "first"))  # asked apart, each is answered from an index
    conflicts = (Link.unscoped.filter(_against(document, since, *each)) for each in ends)
    return {
        Return.SOURCE_CHANGED: Q(Exists(changed_sources().filter(official=OuterRef("pk")))),
        Return.CONTRADICTED: Q(*map(Exists, conflicts), _connector=Q.OR),
        Return.DISPUTED: Q(Exists(overruled))
        | Q(Exists(corrected.filter(_applied_after(since), original__document=document))),
        Return.UNREADABLE: Q(Exists(quarantined), document__status=Status.READY)
        | Q(document__status=Status.FAILED),
        Return.EXPIRED: Q(review_on__lt=days.today()),
    }


def changed_sources() -> QuerySet[OfficialSource]:
    """Those that are gone, replaced, corrected, or closed to some of the answer's readers."""
    document = OuterRef("document")
    replaced = Revision.unscoped.filter(document=document, status=Status.READY, pk__gt=OuterRef("revision"))
    corrected = Correction.unscoped.filter(
        _applied_after(OuterRef("official__verified_at")),
        status=Correction.Status.APPLIED,
        original__document=document,
    )
    stands = not_hidden("document__") & _open_to("document", "official__document") & Q(document__isnull=False)
    return OfficialSource.unscoped.filter(~stands | Q(Exists(replaced)) | Q(Exists(corrected)))


def _applied_after(moment: Any) -> Q:
    return Q(decided_at__gt=moment) | Q(created_at__gt=moment)


def _open_to(source: str, answer: str) -> Q:
    """`all_may_read` as a query, between the groups at two paths."""
    covers = Q(**{f"{source}__groups__contains": F(f"{answer}__groups")}) & ~Q(**{f"{answer}__groups": []})
    return Q(**{f"{source}__groups": []}) | covers
