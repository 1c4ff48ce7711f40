"""Whether search finds the right documents, beside the plain baselines."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import StdDev
from tqdm import tqdm

from assistant.conversation import said_before, standalone
from assistant.search import look_up
from evaluation import figures
from evaluation.grades import hit_at, ndcg_at
from evaluation.quality import baselines
from evaluation.sets import Row, history_of
from retrieval.models import Chunk
from retrieval.search.hits import Hit
from tenancy.viewer import Viewer

Ranker = Callable[[Row], list[str]]
_RANKED = 10


def evaluate_rankings(viewer: Viewer, questions: Sequence[Row], baseline_limit: int | None) -> dict[str, Any]:
    rows = [row for row in questions if row["relevant"] and row["kind"] in ("answerable", "conflict")]
    if not rows:
        return {}

    def found(row: Row) -> list[Hit]:
        question, history = row["question"], history_of(row)
        completed, topic = standalone(question, history), said_before(question, history)
        return look_up(viewer, completed, _RANKED, 0, said_before=topic).results

    def searched(row: Row) -> list[str]:
        return baselines.documents_of([hit.chunk for hit in found(row)])

    def without_trust(row: Row) -> list[str]:
        hits = sorted(found(row), key=lambda hit: -hit.relevance)
        return baselines.documents_of([hit.chunk for hit in hits])

    methods = {"Lastro": _measure(rows, searched)}
    if Chunk.objects.for_viewer(viewer).aggregate(spread=StdDev("trust_score", default=0))["spread"] > 0.01:
        methods["Without trust"] = _measure(rows, without_trust)
    if any(row.get("history") for row in rows):
        methods["Last turn alone"] = _measure(rows, lambda row: searched(row | {"history": []}))
    methods["BM25 alone"] = _measure(rows, lambda row: baselines.bm25_alone(viewer, row["question"]))
    if baseline_limit != 0:
        methods["Hybrid and rerank"] = _measure(
            rows[:baseline_limit], lambda row: baselines.hybrid_and_rerank(viewer, row["question"])
        )
    return methods


def _measure(rows: Sequence[Row], rank: Ranker) -> dict[str, Any]:
    ranked, durations = [], []
    for row in tqdm(rows, desc="Searching", unit="question", disable=None, leave=False):
        started = time.perf_counter()
        ranked.append((rank(row), row))
        durations.append(time.perf_counter() - started)
    return {
        **{
            f"hit@{k}": figures.share(hit_at(found, row["relevant"], k) for found, row in ranked)
            for k in (1, 5)
        },
        "hit@1 in conflicts": figures.share(
            hit_at(found, row["relevant"], 1) for found, row in ranked if row["kind"] == "conflict"
        ),
        "nDCG@10": figures.mean(ndcg_at(found, row["relevant"], 10) for found, row in ranked),
        "time": figures.seconds(durations),
        "failures": [
            {
                "id": row["id"],
                "failure": "not in the first five",
                "question": row["question"],
                "got": found[:5],
            }
            for found, row in ranked
            if not hit_at(found, row["relevant"], 5)
        ],
    }


def format_rankings(methods: dict[str, Any]) -> str:
    columns = ["hit@1", "hit@5", "nDCG@10", "time"]
    if methods["Lastro"]["hit@1 in conflicts"]:
        columns.insert(1, "hit@1 in conflicts")
    rows = [
        [name, *(figures.shown(measured[column]) for column in columns)] for name, measured in methods.items()
    ]
    return figures.table([["Search", *columns], *rows])
