"""What waits for a site's staff. Each count is of what that person may open."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from defense.models import QuarantinedPassage
from feedback import budgets, gaps
from retrieval.models import Document, Status
from tenancy.models import Membership
from tenancy.viewer import Role, Viewer
from trust.links.settlements import still_open
from trust.models import Correction, Link
from verification.models import Answer, CostState, Review
from web.dashboards.quality.activity import Activity


@dataclass(frozen=True)
class Matter:
    label: str
    figure: str | int
    url: str
    pressing: bool


@dataclass(frozen=True)
class Step:
    label: str
    url: str
    done: bool


def matters(viewer: Viewer) -> list[Matter]:
    listed, alone = {"site__id__exact": viewer.site_id}, {"site": viewer.site_id}
    reviews = Review.objects.for_viewer(viewer).filter(status=Review.Status.PENDING)
    conflicts = still_open(Link.objects.for_viewer(viewer))
    corrections = Correction.objects.for_viewer(viewer).filter(status=Correction.Status.PENDING)
    quarantined = QuarantinedPassage.objects.for_viewer(viewer).filter(finding__released_at=None)
    failed = Document.objects.for_viewer(viewer).filter(status=Status.FAILED)
    unmet = gaps.failed(Activity(viewer).readable_answers())
    queues = [
        (_("Answers to review"), reviews, _list("verification_review", **listed)),
        (_("Open conflicts"), conflicts, _list("trust_link", **listed)),
        (_("Corrections to decide"), corrections, _list("trust_correction", **listed)),
        (_("Passages in quarantine"), quarantined, _list("defense_quarantinedpassage", **alone)),
        (_("Failed documents"), failed, _list("retrieval_document", status__exact=Status.FAILED, **listed)),
        (
            _("Knowledge gaps, last %d days") % Activity.days,
            unmet,
            _list("feedback_rating", show="real", **alone) + "#gaps",
        ),
    ]
    found = [Matter(label, (count := rows.count()), url, count > 0) for label, rows, url in queues]
    return [*found, _budget(viewer)] if viewer.role == Role.ADMIN else found


def first_steps(viewer: Viewer) -> list[Step]:
    """Returns a new site's checklist, or nothing once it has a document and has been asked a question."""
    site = {"site": viewer.site_id}
    documents = Step(
        _("Add a document"),
        reverse("admin:retrieval_document_add", query=site),
        Document.objects.of_tenant(viewer.site_id).exists(),
    )
    asked = Step(
        _("Ask a question"),
        reverse("chat", query=site),
        Answer.objects.of_tenant(viewer.site_id).filter(sample=False).exists(),
    )
    if documents.done and asked.done:
        return []
    if viewer.role != Role.ADMIN:
        return [documents, asked]
    others = Membership.objects.for_viewer(viewer).exclude(user=viewer.user_id).exists()
    return [
        documents,
        Step(_("Add people"), reverse("admin:tenancy_membership_add", query=site), others),
        asked,
    ]


def _budget(viewer: Viewer) -> Matter:
    url, spent = _list("feedback_budget", site=viewer.site_id), budgets.spent_this_month(viewer.site_id)
    if (monthly := budgets.budget_of(viewer.site_id)) is None:
        return Matter(_("No budget set"), "–", url, pressing=False)
    state, share = budgets.state_at(spent, monthly), spent / monthly if monthly else 1
    if state == CostState.NORMAL and (unpriced := budgets.unpriced_models()):
        return Matter(_("Language models turned off for lack of a price"), len(unpriced), url, pressing=True)
    return Matter(_("Budget spent: %s") % state.label, f"{int(share * 100)}%", url, state != CostState.NORMAL)


def _list(model: str, **query: str | int) -> str:
    return reverse(f"admin:{model}_changelist", query=query)
