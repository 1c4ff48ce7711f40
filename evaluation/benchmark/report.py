"""Formatting the benchmark's results as tables."""

from evaluation.benchmark.load import Load
from evaluation.benchmark.steps import Report
from evaluation.benchmark.times import Times
from evaluation.figures import table

_RATIOS = (("ask", "baseline search"), ("verify", "baseline entailment"))


def ratios(report: Report) -> dict[str, float]:
    """Returns ratios of median times, which carry over to other machines better than times do."""
    medians = {name: times.p50 for name, times in _all_times(report).items()}
    pairs = [*_RATIOS, *[("ask over the sheet", "ask")] * bool(report.sheet_rows)]
    if len(report.growth) > 1:
        pairs.append((_at(report.growth[-1].chunks), _at(report.growth[0].chunks)))
    found = {f"{one} over {other}": medians[one] / medians[other] for one, other in pairs}
    if load := report.load:
        found["others' ask under load over idle"] = load.loaded.ask.p50 / load.idle.ask.p50
        found["small upload under load over idle"] = load.loaded.upload.p50 / load.idle.upload.p50
    return found


def format_report(report: Report) -> str:
    totals = {
        "Chunks ingested per second": report.chunks_per_second,
        "Seconds until links are done": report.links_seconds,
        **{f"Seconds until {n:,} rows are ready": report.sheet_seconds for n in [report.sheet_rows] if n},
        "Peak memory of all processes, GB": report.gigabytes,
        "Peak memory of the baseline's one process, GB": report.baseline_gigabytes,
        **{f"Candidate recall at {each.chunks:,} chunks": each.candidate_recall for each in report.growth},
    }
    return "\n\n".join(
        [
            f"{report.corpus}: {report.chunks} chunks",
            _times("Step", _all_times(report)),
            _times("Stage of ask", report.stages),
            *(table([[name, f"{n:.2f}"] for name, n in each.items()]) for each in (ratios(report), totals)),
            *([_replies(report.load)] if report.load else []),
        ]
    )


def _all_times(report: Report) -> dict[str, Times]:
    times = dict(report.times)
    if load := report.load:
        times |= {"others' ask, idle": load.idle.ask, "others' ask, under load": load.loaded.ask}
        times |= {"small upload, idle": load.idle.upload, "small upload, under load": load.loaded.upload}
    return times | {_at(each.chunks): each.search for each in report.growth}


def _replies(load: Load) -> str:
    counts = {
        "Others' requests refused": load.others_refused,
        "Flooder's questions answered": load.flood_answered,
        "Flooder's questions refused": load.flood_refused,
    }
    return table([[name, str(count)] for name, count in counts.items()])


def _at(chunks: int) -> str:
    return f"search at {chunks:,} synthetic chunks"


def _times(title: str, times: dict[str, Times]) -> str:
    rows = [
        [name, f"{t.p50:.0f}", f"{t.p95:.0f}", f"{t.per_second:.1f}", str(t.runs)]
        for name, t in times.items()
    ]
    return table([[title, "P50 ms", "P95 ms", "per second", "runs"], *rows])
