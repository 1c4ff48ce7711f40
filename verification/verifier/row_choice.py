"""Which rows and columns of a table a claim is about."""

import re
from collections import defaultdict

from retrieval.text.literals import Kind, Literal, Quantity, supports
from retrieval.text.patterns import any_word
from retrieval.text.words import FUNCTION_WORDS, fold, words
from verification.verifier.arithmetic import Mention, size_of
from verification.verifier.claims import Claim
from verification.verifier.passages import Passage, Sources

_OF_MONEY = re.compile(
    any_word(r"cheap\w* expensive cost\w* pric\w+ amount car[oa]s? barat\w+ cust\w+ valor preco")
)
_OF_TIME = re.compile(any_word(r"earli\w+ late\w+ soon\w+ old\w+ new\w+ recent\w* antig\w+ cedo tarde"))
_IDENTIFIES = re.compile(any_word(r"id cod(?:e|igo)? no num(?:ber|ero)"))
_MOST_OF_A_CELL, _KEY_LENGTH = 0.5, 6


def table_of(best: int, sources: Sources) -> list[int]:
    """The rows that have this one's columns. One that two overlapping passages hold is taken once."""
    row = sources.passages[best]
    holder = {row.reading: row.source}
    return [
        number
        for number, other in enumerate(sources.passages)
        if other.origin.document == row.origin.document
        and len(other.cells.keys() & row.cells.keys()) > 1
        and holder.setdefault(other.reading, other.source) == other.source
    ]


def named_rows(claim: Claim, table: list[int], sources: Sources) -> tuple[list[int], str]:
    """Returns two or more rows that the claim picks out by their values in one column, and that column."""
    said, found = f" {' '.join(words(claim.statement))} ", []
    labels = [each for each in claim.literals if each.kind in (Kind.CODE, Kind.NAME)]
    for column in sources.passages[table[0]].cells:
        holders: dict[object, list[int]] = defaultdict(list)
        for number in table:
            row = sources.passages[number]
            value = " ".join(words(row.cell(column)))
            if f" {value} " in said and not value.replace(" ", "").isdigit():
                holders[value].append(number)
            for label in labels:
                if any(supports(own, label) for own in row.literals_in(column)):
                    holders[label].append(number)
        found.append((list(dict.fromkeys(rows[0] for rows in holders.values() if len(rows) == 1)), column))
    return next((each for each in found if len(each[0]) > 1), ([], ""))


def rows_like(best: int, said: str, claim: Claim, table: list[int], sources: Sources) -> list[int]:
    """The rows that share with the best one the values which `said` gives."""
    row = sources.passages[best]
    figures = " ".join(each.text for each in claim.literals if isinstance(each.value, Quantity))
    terms = keys(said) - keys(figures)
    own = {column: _terms(row, column) for column in row.cells}
    conditions: dict[str, frozenset[str]] = {}
    for column in sorted(own, key=lambda name: -len(own[name] & terms) / max(1, len(own[name]))):
        # A word of the sheet's title selects nothing, unless it is a whole value.
        shared = own[column] & terms if own[column] <= terms else own[column] & terms - keys(row.frame.title)
        if shared and (not conditions or len(shared) >= _MOST_OF_A_CELL * len(own[column])):
            conditions[column] = shared
            terms -= shared
    return [n for n in table if all(v <= _terms(sources.passages[n], c) for c, v in conditions.items())]


def measured_columns(claim: Claim, rows: list[int], sources: Sources) -> list[list[Mention]]:
    """Returns the cells of each column of figures or dates that the claim may mean, the likeliest first."""
    folded, found = fold(claim.statement), []
    for name in dict.fromkeys(name for number in rows for name in sources.passages[number].cells):
        filled = [number for number in rows if name in sources.passages[number].cells]
        figures = [_figure(sources.passages[number], name) for number in filled]
        cells = [Mention(figure, number) for figure, number in zip(figures, filled, strict=True) if figure]
        if len(cells) < len(filled) or _IDENTIFIES.search(fold(name).replace("_", " ")):
            continue
        kind = cells[0].literal.kind
        is_money = kind is Kind.MONEY or _OF_MONEY.search(fold(name))
        fits = (is_money and _OF_MONEY.search(folded)) or (kind is Kind.DATE and _OF_TIME.search(folded))
        named = keys(claim.statement) & keys(name)
        found.append(((bool(fits) + len(named), kind is not Kind.DATE, bool(is_money)), cells))
    return [cells for _, cells in sorted(found, key=lambda column: column[0], reverse=True)]


def means_column(claim: Claim, cell: Mention, sources: Sources) -> bool:
    """Whether the claim names this cell's column, or speaks of money and the column holds it."""
    name = next(
        n for n, span in sources.passages[cell.passage or 0].cells.items() if cell.literal.start in span
    )
    is_money = cell.literal.kind is Kind.MONEY or _OF_MONEY.search(fold(name))
    return bool(keys(claim.statement) & keys(name) or (is_money and _OF_MONEY.search(fold(claim.statement))))


def _figure(row: Passage, column: str) -> Literal | None:
    inside = row.literals_in(column)
    return inside[0] if len(inside) == 1 and size_of(inside[0]) is not None else None


def _terms(row: Passage, column: str) -> frozenset[str]:
    return keys(row.cell(column))


def keys(text: str) -> frozenset[str]:
    """The words' beginnings. Cells are too short to tell their language, which stemming needs."""
    said = (word for word in words(text.replace("_", " ")) if word not in FUNCTION_WORDS)
    return frozenset(word if word.isdigit() else word.removesuffix("s")[:_KEY_LENGTH] for word in said)
