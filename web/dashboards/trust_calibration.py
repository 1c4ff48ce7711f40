"""What staff are told of the calibration of trust, in words and as plots."""

from django.template.defaultfilters import floatformat
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from trust.calibration.curves import LEAST_OF_EACH, LEAST_VERDICTS, Bin, Standing
from trust.policy import DEFAULT_CURVE, Policy
from web.dashboards.charts import Axis, Series, line_chart, percent


def calibration_in_words(policy: Policy, standing: Standing | None) -> list[str]:
    if policy.calibrated:
        lines = [_("Trust scores follow a curve fitted to people's verdicts.")]
    else:
        lines = [
            _(
                "Trust scores are not calibrated. A fit takes verdicts on %(all)d chunks, "
                "with %(each)d validated and %(each)d corrected."
            )
            % {"all": LEAST_VERDICTS, "each": LEAST_OF_EACH}
        ]
    lines.append(_("Chunks with a verdict: %d.") % (standing.chunks if standing else 0))
    if standing is None:
        return lines
    lines.append(_("Brier score: %s (lower is better).") % floatformat(standing.brier, 3))
    if standing.correlation is not None:
        aim = _("Correlation with verdicts: %s (aim: above 0.75, on 500 or more chunks).")
        lines.append(aim % floatformat(standing.correlation, 2))
    if standing.high_error_rate is not None:
        lines.append(
            _("Wrong among those scored above 0.8: %(wrong)d of %(all)d, or %(rate)s (aim: under 5%%).")
            % {
                "wrong": standing.high_and_wrong,
                "all": standing.high,
                "rate": percent(standing.high_error_rate),
            }
        )
    return lines


def reliability_plot(standing: Standing) -> SafeString:
    series = [
        Series(_("Observed"), [(each.mean, each.share) for each in standing.bins], "dots"),
        Series(_("Perfect"), [(0, 0), (1, 1)], "dotted"),
    ]
    x = Axis(_("Score before the verdict"), write="{:.1f}".format)
    return line_chart(_("Share validated against score"), x, Axis(_("Share validated")), series)


def curve_plot(policy: Policy, bins: list[Bin]) -> SafeString:
    series = [
        Series(_("In force"), policy.curve),
        Series(_("Default"), DEFAULT_CURVE if policy.calibrated else [], "dashed"),
        Series(_("Share validated"), [(each.mean, each.share) for each in bins], "dots"),
    ]
    x, y = (Axis(label, write="{:.1f}".format) for label in (_("Raw score"), _("Trust score")))
    return line_chart(_("The calibration curve"), x, y, series)
