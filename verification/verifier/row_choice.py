"""Which rows and columns of a table a claim is about."""

import re
from itertools import islice

from retrieval.text.literals import Kind, Quantity
from retrieval.text.patterns import any_word
from retrieval.text.words import fold, words
from verification.verifier.arithmetic import Mention
from verification.verifier.claims import Claim
from verification.verifier.columns import Figures
from verification.verifier.passages import keys
from verification.verifier.sources import Sources
from verification.verifier.tables import Table

_OF_MONEY = re.compile(
    any_word(r"cheap\w* expensive cost\w* pric\w+ amount car[oa]s? barat\w+ cust\w+ valor preco")
)
_OF_TIME = re.compile(any_word(r"earli\w+ late\w+ soon\w+ old\w+ new\w+ recent\w* antig\w+ cedo tarde"))
_IDENTIFIES = re.compile(any_word(r"id cod(?:e|igo)? no num(?:ber|ero)"))
_MOST_OF_A_CELL = 0.5


def named_rows(claim: Claim, table: Table) -> tuple[list[int], str]:
    """Returns two or more rows that the claim picks out by their values in one column, and that column."""
    if (first := next(iter(table), None)) is None:
        return [], ""
    said = words(claim.statement)
    labels = [each for each in claim.literals if each.kind in (Kind.CODE, Kind.NAME)]
    for name in table.tables.passages[first].cells:
        column = table.tables.column(name)
        holders = (
            list(islice(table.among(rows), 2))
            for rows in [*column.said_in(said), *map(column.holding, labels)]
        )
        if len(named := {rows[0] for rows in holders if len(rows) == 1}) > 1:
            return sorted(named), name
    return [], ""


def rows_like(said: str, claim: Claim, table: Table) -> list[int]:
    """The rows that share with the table's own the values which `said` gives."""
    row = table.row
    figures = " ".join(each.text for each in claim.literals if isinstance(each.value, Quantity))
    terms = keys(said) - keys(figures)
    own = {column: keys(row.cell(column)) for column in row.cells}
    conditions: dict[str, frozenset[str]] = {}
    for column in sorted(own, key=lambda name: -len(own[name] & terms) / max(1, len(own[name]))):
        # A word of the sheet's title selects nothing, unless it is a whole value.
        shared = own[column] & terms if own[column] <= terms else own[column] & terms - keys(row.frame.title)
        if shared and (not conditions or len(shared) >= _MOST_OF_A_CELL * len(own[column])):
            conditions[column] = shared
            terms -= shared
    if not conditions:
        return table.rows()
    meeting = (table.tables.column(name).with_keys(values) for name, values in conditions.items())
    return list(table.among(sorted(set.intersection(*meeting))))


def measured_columns(claim: Claim, rows: list[int], sources: Sources) -> list[Figures]:
    """Returns the cells of each column of figures or dates that the claim may mean, the likeliest first."""
    folded, found = fold(claim.statement), []
    for name, cells in sources.tables.figures(rows).items():
        if _IDENTIFIES.search(fold(name).replace("_", " ")):
            continue
        kind = cells[0].literal.kind
        is_money = kind is Kind.MONEY or _OF_MONEY.search(fold(name))
        fits = (is_money and _OF_MONEY.search(folded)) or (kind is Kind.DATE and _OF_TIME.search(folded))
        named = keys(claim.statement) & keys(name)
        found.append(((bool(fits) + len(named), kind is not Kind.DATE, bool(is_money)), cells))
    return [cells for _, cells in sorted(found, key=lambda column: column[0], reverse=True)]


def means_column(claim: Claim, cell: Mention, sources: Sources) -> bool:
    """Whether the claim names this cell's column, or speaks of money and the column holds it."""
    name = sources.passages[cell.passage or 0].column_of(cell.literal) or ""
    is_money = cell.literal.kind is Kind.MONEY or _OF_MONEY.search(fold(name))
    return bool(keys(claim.statement) & keys(name) or (is_money and _OF_MONEY.search(fold(claim.statement))))
