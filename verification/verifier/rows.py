"""Claims about several rows of a table: their total, their count, a difference, and which has the most."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from retrieval.text.literals import Bound, Kind, Literal, Quantity, supports
from retrieval.text.words import fold, stems
from verification.verifier import arithmetic
from verification.verifier.arithmetic import ADDS, COMPARES, Computation, Mention, size_of
from verification.verifier.claims import Claim
from verification.verifier.columns import Figures
from verification.verifier.direction import EQUATES, mistakes_equality
from verification.verifier.passages import Passage, keys
from verification.verifier.rankings import SUPERLATIVE, UNCLEAR_RANK, compared, ranked, ranking
from verification.verifier.row_choice import means_column, measured_columns, named_rows, rows_like
from verification.verifier.sources import Sources
from verification.verifier.tables import Table

# What stands on either side of these is the group that is ranked, or the row that is said to lead it.
_SIDES = re.compile(r", |\b(?:is|was|has|had|went to|é|foi|era|tem|teve)\b")
_OPENS_GROUP = re.compile(r"(?i:of|among|entre|dentre|d[oa]s) ")
_MOST_SHOWN = 4


@dataclass(frozen=True)
class RowWork:
    computations: tuple[Computation, ...] = ()
    settled: tuple[Literal, ...] = ()  # the claim's figures that were computed
    names_rows: bool = False  # so its names and figures may be those of any of them
    fails: bool = False
    wrong: Literal | None = None  # the figure that does not come out
    rival: int | None = None  # the row that refutes the claim


def spans_rows(claim: Claim) -> bool:
    """Whether the claim, if it is about a table, may need all of the table."""
    folded = fold(claim.statement)
    return bool(
        SUPERLATIVE.search(folded) or ADDS.search(folded) or any(map(arithmetic.is_count, claim.literals))
    )


def work_on_rows(claim: Claim, best: int, sources: Sources) -> RowWork:
    row, folded = sources.passages[best], fold(claim.statement)
    table = Table(row, sources.tables)
    if len(list(islice(table, 2))) < 2 and not row.origin.lacks_rows:
        return RowWork()
    named, column = named_rows(claim, table)
    ranks = bool(SUPERLATIVE.search(folded)) and not SUPERLATIVE.search(fold(row.reading))
    if ranks and (named or UNCLEAR_RANK.search(folded)):
        return RowWork(fails=True)
    if named:
        return _between(claim, named, column, sources)
    if not spans_rows(claim):
        return RowWork()
    group = rows_like(_group_words(claim.statement) if ranks else claim.statement, claim, table)
    figures = [each for each in claim.literals if isinstance(each.value, Quantity)]
    is_total = len(group) > 1 and ADDS.search(folded) and not ADDS.search(fold(row.reading))
    wanted = [each for each in figures if is_total or not _is_a_cell(each, row, len(group))]
    wanted = [each for each in wanted if not each.loose or arithmetic.is_count(each)]
    if not (ranks or wanted):
        return RowWork()
    if row.origin.lacks_rows:
        return RowWork(fails=True)
    limits = [each for each in figures if _bound(each).side and len(figures) > 1]
    group = _within(limits, claim, group, sources)
    work = _over(claim, group, [each for each in wanted if each not in limits], sources)
    lead = _lead(claim, best, group, sources) if ranks and not work.fails else RowWork()
    if work.fails or lead.fails:
        return work if work.fails else lead
    computations = work.computations + lead.computations
    return RowWork(computations, (*work.settled, *limits) if computations else ())


def abridged(row: Passage, claim: Claim, operands: Sequence[Literal]) -> str:
    """A row's first cell and those that the claim speaks of, since whole rows would crowd out the sum."""

    def matters(literal: Literal) -> bool:
        return literal in operands or any(supports(literal, each) for each in claim.literals)

    said = keys(claim.statement)
    kept = [
        f"{name}: {row.cell(name)}"
        for place, name in enumerate(row.cells)
        if not place or said & keys(f"{name} {row.cell(name)}") or any(map(matters, row.literals_in(name)))
    ]
    return "; ".join(kept) or row.reading


def _is_a_cell(figure: Literal, row: Passage, rows_meant: int) -> bool:
    """Whether the row has the figure. "14 schools" is no cell that happens to hold 14."""
    assert isinstance(figure.value, Quantity)
    columns = [name for name in row.cells if any(supports(own, figure) for own in row.literals_in(name))]
    if arithmetic.is_count(figure) and rows_meant > 1:
        return any(
            figure.value.counted in stems(f"{name} {row.cell(name)}", row.language) for name in columns
        )
    return bool(columns)


def _between(claim: Claim, rows: list[int], naming: str, sources: Sources) -> RowWork:
    folded, read = fold(claim.statement), [sources.passages[number] for number in rows]
    columns = measured_columns(claim, rows, sources)
    names = [own for row in read for own in row.literals_in(naming)]
    figures = [each for each in claim.literals if isinstance(each.value, Quantity) and not each.loose]
    computations, settled = [], []
    for wanted in (each for each in figures if not any(supports(own, each) for own in names)):
        ways = (arithmetic.derive(wanted, cells, claim.statement) for cells in columns)
        if found := next((each for each in ways if each and len(each.operands) == len(rows)), None):
            is_gap = len(rows) == 2 and " - " in found.text
            by = wanted.text if _bound(wanted) is Bound.EXACT else ""
            meaning = compared(claim, found.operands, sources, by) if is_gap else ""
            computations.append(replace(found, meaning=meaning))
            settled.append(wanted)
        elif (
            COMPARES.search(folded) or ADDS.search(folded) or not _is_of_nearest(wanted, claim, read, naming)
        ):
            return RowWork(fails=True, wrong=wanted)
    ordered = None
    if columns and (COMPARES.search(folded) or EQUATES.search(folded)):
        ordered = arithmetic.in_order(columns[0]) or Computation("", tuple(columns[0]))
        if len(columns[0]) == 2:
            # "The same depot" is not about their costs.
            if mistakes_equality(claim, columns[0]) and means_column(claim, columns[0][0], sources):
                return RowWork(fails=True)
            ordered = replace(ordered, meaning=compared(claim, columns[0], sources))
    beside = Computation("", tuple(Mention(claim.literals[0], n) for n in rows if claim.literals))
    return RowWork(tuple(computations) or (ordered or beside,), tuple(settled), names_rows=True)


def _is_of_nearest(figure: Literal, claim: Claim, rows: list[Passage], naming: str) -> bool:
    """Whether the row that the claim last named before the figure has it."""
    before = [each for word in claim.statement[: figure.start].split() for each in keys(word)]
    shared = frozenset.intersection(*(keys(row.cell(naming)) for row in rows))
    owners = (row for word in reversed(before) for row in rows if word in keys(row.cell(naming)) - shared)
    return any(supports(own, figure) for own in next(owners, rows[0]).literals)


def _within(limits: list[Literal], claim: Claim, group: list[int], sources: Sources) -> list[int]:
    """The rows that meet conditions such as "of more than $500"."""
    for limit in limits:
        assert isinstance(limit.value, Quantity)
        amounts = next(iter(measured_columns(claim, group, sources)), Figures()).amounts(limit)
        at, side = limit.value.number, _bound(limit).side
        takes_equal = _bound(limit) in (Bound.AT_LEAST, Bound.AT_MOST)
        group = [
            n
            for n in group
            if n in amounts and ((amounts[n] - at) * side > 0 or (takes_equal and amounts[n] == at))
        ]
    return group


def _over(claim: Claim, group: list[int], wanted: list[Literal], sources: Sources) -> RowWork:
    columns, computations = measured_columns(claim, group, sources), []
    for figure in wanted:
        assert isinstance(figure.value, Quantity)
        if arithmetic.is_count(figure) and figure.value.number == len(group):
            firsts = [row.cell(next(iter(row.cells))) for row in (sources.passages[n] for n in group)]
            computations.append(arithmetic.count(figure, firsts, group[:_MOST_SHOWN]))
        elif found := next(filter(None, (cells.total(figure) for cells in columns)), None):
            computations.append(found)
        elif len(group) != 1:
            return RowWork(fails=True, wrong=figure)
        else:
            return RowWork()
    return RowWork(tuple(computations), tuple(wanted))


def _lead(claim: Claim, leader: int, group: list[int], sources: Sources) -> RowWork:
    in_rank = ranked(claim, next(iter(measured_columns(claim, group, sources)), Figures()))
    own = next((cell for cell in in_rank if cell.passage == leader), None)
    said = keys(claim.statement)
    likeness = len(said & sources.passages[leader].keys)
    if own is None or len(in_rank) < 2 or any(len(said & sources.passages[n].keys) > likeness for n in group):
        return RowWork(fails=True)
    if size_of(own.literal) != size_of(in_rank[0].literal):
        return RowWork(fails=True, rival=in_rank[0].passage)
    # Of equals, the one that the claim names stays first.
    found = ranking(claim, [own, *(cell for cell in in_rank if cell is not own)], sources)
    return RowWork((found,) if found else ())


def _bound(literal: Literal) -> Bound:
    return (
        literal.value.bound
        if isinstance(literal.value, Quantity) and literal.kind is not Kind.DATE
        else Bound.EXACT
    )


def _group_words(statement: str) -> str:
    """Returns the parts that name what is ranked: "Of the vans, the dearest | is the red one"."""
    sides = _SIDES.split(statement)
    return " ".join(side for side in sides if _OPENS_GROUP.match(side) or SUPERLATIVE.search(fold(side)))
