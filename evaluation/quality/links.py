"""Whether linking finds the relations that a set lists, and what it raises beyond them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from evaluation import figures
from evaluation.sets import Row, linked_documents
from retrieval.models import Chunk
from trust.links.settlements import sides_of
from trust.models import Link, Relation

_UNLISTED_SHOWN = 20


def evaluate_links(site_id: int, rows: Sequence[Row]) -> dict[str, Any]:
    links = list(Link.objects.of_tenant(site_id).select_related("first__document", "second__document"))
    found: dict[frozenset[str], set[str]] = defaultdict(set)
    for link in links:
        found[_documents(link)].add(link.relation)
    listed = {linked_documents(row): row for row in rows}

    def has(relation: Relation, among: Iterable[str]) -> figures.Figure | None:
        return figures.share(
            relation in found[pair] for pair, row in listed.items() if row["relation"] in among
        )

    def is_wrong(expected: str, got: set[str]) -> bool:
        tolerated = {expected} if expected in ("copy", "unrelated") else {expected, Relation.COPY}
        if expected == Relation.CONTRADICTS:  # two versions may well agree on the rest
            tolerated.add(Relation.CORROBORATES)
        return bool(got - tolerated) or (expected != "unrelated" and expected not in got)

    return {
        "chunks": Chunk.objects.of_tenant(site_id).count(),
        "raised": {
            relation: sum(link.relation == relation for link in links) for relation in Relation.values
        },
        "shares": {
            "conflicts found": has(Relation.CONTRADICTS, ["contradicts"]),
            "corroborations found": has(Relation.CORROBORATES, ["corroborates"]),
            "copies found": has(Relation.COPY, ["copy"]),
            "false conflicts": has(Relation.CONTRADICTS, ["corroborates", "copy", "unrelated"]),
            "copies counted as corroboration": has(Relation.CORROBORATES, ["copy"]),
            "unrelated counted as corroboration": has(Relation.CORROBORATES, ["unrelated"]),
        },
        "failures": [
            {
                "id": row["id"],
                "failure": f"expected {row['relation']}",
                "question": f"{row['a']} and {row['b']}",
                "got": sorted(found[pair]),
            }
            for pair, row in listed.items()
            if is_wrong(row["relation"], found[pair])
        ],
        "unlisted conflicts": [
            [f"{side.chunk.document.external_id}: {side.text}" for side in sides_of(link)]
            for link in links
            if link.relation == Relation.CONTRADICTS and _documents(link) not in listed
        ],
    }


def _documents(link: Link) -> frozenset[str]:
    return frozenset((link.first.document.external_id, link.second.document.external_id))


def format_links(measured: dict[str, Any]) -> str:
    unlisted = measured["unlisted conflicts"]
    rows = [
        ["Links", f"among {measured['chunks']} chunks"],
        ["raised", ", ".join(f"{relation} {count}" for relation, count in measured["raised"].items())],
        *([name, figures.shown(figure)] for name, figure in measured["shares"].items() if figure),
        ["conflicts that the set does not list", str(len(unlisted))],
    ]
    pairs = (f"- {one}\n  {other}" for one, other in unlisted[:_UNLISTED_SHOWN])
    return "\n".join([figures.table(rows), *pairs])
