"""What staff are told of a site's threshold, in words and as a plot."""

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from verification.confidence.formulas import ASSURANCE, Cut, labels_needed
from verification.models import Threshold
from web.dashboards.charts import Axis, Series, line_chart, percent, round_top

_LEAST_PLOTTED = 10  # fewer labels than this make a line jump about


def threshold_in_words(threshold: Threshold | None) -> str:
    if threshold is None:
        return _("No error rate is set, so no answer is declined for its confidence.")
    values = {
        "rate": percent(threshold.accepted_error_rate),
        "value": f"{threshold.value:.2f}",
        "assurance": percent(ASSURANCE),
        "needed": labels_needed(threshold.accepted_error_rate),
        "labels": threshold.labels,
        "errors": threshold.errors,
    }
    if threshold.state == Threshold.State.MET:
        return (
            _(
                "The threshold is a raw confidence of %(value)s. "
                "Wrong among the labelled answers that reach it: %(errors)d of %(labels)d. "
                "With %(assurance)s confidence, at most %(rate)s of such answers are wrong."
            )
            % values
        )
    if threshold.state == Threshold.State.TOO_FEW_LABELS:
        why = _("Too few labels: showing an error rate of %(rate)s takes at least %(needed)d.")
    else:
        why = _("No threshold can be shown to keep errors within %(rate)s on these labels.")
    if threshold.value:
        meanwhile = _("The earlier threshold of %(value)s stays in force, with no guarantee.")
    else:
        meanwhile = _("No answer is declined for its confidence, and nothing is guaranteed.")
    return f"{why} {meanwhile}" % values


def error_plot(cuts: list[Cut], threshold: Threshold | None) -> SafeString | None:
    plotted = [cut for cut in cuts if cut.labels >= _LEAST_PLOTTED]
    if not plotted:
        return None
    rate = threshold.accepted_error_rate if threshold else 0
    chosen = [cut for cut in plotted if threshold and 0 < cut.threshold == threshold.value]
    top = max(0.05, rate, *(cut.error_rate for cut in plotted), plotted[0].bound)
    series = [
        Series(_("Observed"), [(cut.share_answered, cut.error_rate) for cut in plotted]),
        Series(_("Upper bound"), [(cut.share_answered, cut.bound) for cut in plotted], "dashed"),
        Series(_("Accepted"), [(0, rate), (1, rate)] if threshold else [], "dotted"),
        Series(_("Threshold in force"), [(cut.share_answered, cut.error_rate) for cut in chosen], "dots"),
    ]
    x, y = Axis(_("Share answered")), Axis(_("Error rate"), high=round_top(top))
    return line_chart(_("Error rate against share answered"), x, y, series)
