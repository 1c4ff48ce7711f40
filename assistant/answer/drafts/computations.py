"""The text of a computed answer: a claim for its result and for each of its rows, with one source a table."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from assistant.answer.drafts.quotations import quotation, without_own_marks
from assistant.answer.types.blocks import Computed, ComputedRow, Source
from assistant.answer.types.reply import CheckedDraft, Draft
from retrieval.search.hits import Hit
from verification.verifier import CheckedClaim, Evidence, Verification


def render_computed(results: Sequence[Computed], confidence: float) -> CheckedDraft:
    text = ""
    sources: list[Source] = []
    claims: list[CheckedClaim] = []

    def state(said: str, evidence: Evidence, role: str) -> None:
        nonlocal text
        claim, layout = quotation(evidence, len(text), len(claims)), {"role": role, "depth": 0, "key": True}
        claims.append(
            replace(claim, text=said, end=len(text) + len(said), votes={"computed": True}, layout=layout)
        )
        text += said

    for result in results:
        text += "\n" * bool(text) + (f"{without_own_marks(result.title)}:\n" if len(results) > 1 else "")
        evidence = _cite(result, sources)
        state(without_own_marks(result.sentence), evidence[0], "paragraph")
        text += f" [{evidence[0].source + 1}]\n"
        if result.rows:
            text += f"\n{_line(result.header)}\n{'|---' * len(result.header)}|\n"
        for row, own in zip(result.rows, evidence[1:], strict=True):
            state(_line(row.cells), own, "row")
            text += "\n"
    return CheckedDraft(Draft(text.rstrip(), sources, confidence), Verification(tuple(claims), 1.0))


def _cite(result: Computed, sources: list[Source]) -> list[Evidence]:
    """Adds the table's source, and returns the evidence of its result and of each row.

    A row that another source disputes is cited by itself, so that the other side is shown.
    """
    rows = [row if row.chunk else result.first for row in (result.first, *result.rows)]
    passage = "\n".join(dict.fromkeys(map(_wording, rows)))
    numbers = {}
    for row in [result.first, *(each for each in rows if each.is_disputed)]:
        if row.chunk and row.chunk.pk not in numbers:
            numbers[row.chunk.pk] = len(sources)
            hit = Hit(row.chunk, 0, [], 0, relevance=1)
            sources.append(Source(hit, passage, work=result.work if row is result.first else {}))
    evidence = []
    for row in rows:
        number, said = numbers.get(row.chunk.pk if row.chunk else 0, min(numbers.values())), _wording(row)
        evidence.append(Evidence(number, passage.index(said), passage.index(said) + len(said), said))
    return evidence


def _wording(row: ComputedRow) -> str:
    return row.chunk.wording([row.sentence])[0] if row.chunk else ""


def _line(cells: Collection[str]) -> str:
    return f"| {' | '.join(without_own_marks(cell).replace('|', '¦') for cell in cells)} |"
