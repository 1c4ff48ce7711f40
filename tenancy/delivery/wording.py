"""A notification as one sentence, the same in the pages, in mail and in the webhook."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

from tenancy.models import Notification

Kind = Notification.Kind

_SENTENCES = {
    Kind.ANSWERED: _("Staff answered your question."),
    Kind.APPROVED: _("A reviewer approved the answer to your question."),
    Kind.REJECTED: _("Staff closed your question, or rejected the answer that you were given."),
    Kind.DOCUMENTED: _("Staff pointed to a document that answers your question."),
    Kind.SOURCE_FAILED: _("The source “%(name)s” could not be synced."),
    Kind.BUDGET_LOW: _("The month's budget is nearly spent, so only the cheapest language model is used."),
    Kind.BUDGET_SPENT: _("The month's budget is spent, so answers are quoted from the documents."),
}
_COUNTED = {
    "reviews": ngettext_lazy("%d answer to review", "%d answers to review"),
    "returned": ngettext_lazy("%d official answer to verify again", "%d official answers to verify again"),
    "expiring": ngettext_lazy(
        "%d official answer due within a week", "%d official answers due within a week"
    ),
    "conflicts": ngettext_lazy("%d open conflict", "%d open conflicts"),
    "corrections": ngettext_lazy("%d correction to decide", "%d corrections to decide"),
    "gaps": ngettext_lazy("%d new unanswered question", "%d new unanswered questions"),
    "failed": ngettext_lazy("%d failed document", "%d failed documents"),
}


def in_words(notification: Notification) -> str:
    kind, details = Kind(notification.kind), notification.details
    if kind in _SENTENCES:
        return str(_SENTENCES[kind]) % details
    counts = (phrase % details[name] for name, phrase in _COUNTED.items() if details.get(name))
    return _("Waiting for you: %s.") % ", ".join(counts)
