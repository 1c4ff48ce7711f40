"""Checking a claim's literals against one window. A claim that fails here fails whatever the models say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import inference
from retrieval.text.literals import Kind, Literal
from verification.verifier.claims import Claim
from verification.verifier.direction import points_the_wrong_way
from verification.verifier.premises import ASKER, COMPUTED, Frame, premise
from verification.verifier.quick_pass.check import Check, Veto
from verification.verifier.quick_pass.comparisons import compare
from verification.verifier.quick_pass.figures import check_figure
from verification.verifier.quick_pass.names import check_name
from verification.verifier.rows import RowWork, abridged, work_on_rows
from verification.verifier.sources import Sources
from verification.verifier.windows import Window

_ENOUGH_VETOES = 3


@dataclass(frozen=True)
class QuickPass:
    window: Window  # with the passages that hold the claim's literals, or those they are computed from
    premise: str
    statement: str  # with each figure spelled as the evidence spells it, which is all a model can compare
    vetoes: tuple[Veto, ...]
    computations: tuple[str, ...]
    denial_follows: bool  # the claim is a "No", and the asker's figure is outside the rule's limit


def check_literals(claim: Claim, window: Window, sources: Sources) -> QuickPass:
    check = Check(claim, window, sources)
    work = work_on_rows(claim, window.best, sources) if check.best.cells else RowWork()
    check.vetoes += [Veto(work.wrong, work.rival)] * work.fails
    for computation in work.computations:
        check.note(computation)
    if work.names_rows:
        check.near = sources.with_context([*check.near, *check.holders])
    for literal in claim.literals:
        inference.check_time()
        if literal not in work.settled and len(check.vetoes) < _ENOUGH_VETOES:
            (check_name if literal.kind is Kind.NAME else check_figure)(check, literal)
    if not check.computations and not check.best.is_row:
        compare(check)
    wrong = (each for each in check.computations if points_the_wrong_way(claim, each, sources))
    check.vetoes += [Veto(None, each.operands[0].passage) for each in wrong]
    needed = tuple(dict.fromkeys([*window.needed, *check.holders]))
    window = replace(window, needed=needed, nearby=tuple(n for n in window.nearby if n not in needed))
    computed = tuple(each.text for each in check.computations if each.text)
    more = [
        *[(ASKER, claim.question)] * check.rests_on_asker,
        *((COMPUTED, line) for each in check.computations for line in (each.text, each.meaning) if line),
    ]
    operands = [each.literal for computation in check.computations for each in computation.operands]
    read = premise_of(window.whole, claim, sources, more, operands)
    return QuickPass(window, read, _respelled(check), tuple(check.vetoes), computed, check.denial_follows)


def premise_of(
    numbers: Sequence[int],
    claim: Claim,
    sources: Sources,
    more: Sequence[tuple[Frame, str]] = (),
    operands: Sequence[Literal] = (),
) -> str:
    """The passages in the order in which they were written, each with its context."""
    read = sorted((sources.passages[n] for n in sources.with_context(numbers)), key=lambda p: p.origin.moment)
    said = [(each.frame, abridged(each, claim, operands) if operands else each.reading) for each in read]
    return premise([*said, *more], claim.literals)


def _respelled(check: Check) -> str:
    statement = check.claim.statement
    for literal in sorted(check.spellings, key=lambda literal: -literal.start):
        statement = statement[: literal.start] + check.spellings[literal] + statement[literal.end :]
    return statement
