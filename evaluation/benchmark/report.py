"""Formatting the benchmark's results as tables."""

from evaluation.benchmark.steps import Report
from evaluation.benchmark.times import Times
from evaluation.figures import table

_RATIOS = (("ask", "baseline search"), ("verify", "baseline entailment"), ("ask during ingestion", "ask"))


def ratios(report: Report) -> dict[str, float]:
    """Returns ratios of median times, which carry over to other machines better than times do."""
    medians = {name: times.p50 for name, times in _with_growth(report).items()}
    pairs = [*_RATIOS, *[("ask over the sheet", "ask")] * bool(report.sheet_rows)]
    if len(report.growth) > 1:
        pairs.append((_at(report.growth[-1].chunks), _at(report.growth[0].chunks)))
    return {f"{one} over {other}": medians[one] / medians[other] for one, other in pairs}


def format_report(report: Report) -> str:
    totals = {
        "Chunks ingested per second": report.chunks_per_second,
        **{f"Seconds until {n:,} rows are ready": report.sheet_seconds for n in [report.sheet_rows] if n},
        "Peak memory of all processes, GB": report.gigabytes,
        "Peak memory of the baseline's one process, GB": report.baseline_gigabytes,
        **{f"Candidate recall at {each.chunks:,} chunks": each.candidate_recall for each in report.growth},
    }
    return "\n\n".join(
        [
            f"{report.corpus}: {report.chunks} chunks",
            _times("Step", _with_growth(report)),
            _times("Stage of ask", report.stages),
            *(table([[name, f"{n:.2f}"] for name, n in each.items()]) for each in (ratios(report), totals)),
        ]
    )


def _with_growth(report: Report) -> dict[str, Times]:
    return report.times | {_at(each.chunks): each.search for each in report.growth}


def _at(chunks: int) -> str:
    return f"search at {chunks:,} synthetic chunks"


def _times(title: str, times: dict[str, Times]) -> str:
    rows = [
        [name, f"{t.p50:.0f}", f"{t.p95:.0f}", f"{t.per_second:.1f}", str(t.runs)]
        for name, t in times.items()
    ]
    return table([[title, "P50 ms", "P95 ms", "per second", "runs"], *rows])
