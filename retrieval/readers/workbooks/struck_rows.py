"""What goes with a struck-out cell. A struck name cancels its record, and a struck value only itself."""

import re
from collections.abc import Container, Mapping

# An amount, a date or a measure: "R$ 300 por dia", but not "3M".
_VALUE = re.compile(r"\W{0,3}(?:[A-Z]{0,3}[$€£] ?)?-?\d(?![A-Z])")


def is_name(text: str) -> bool:
    return not _VALUE.match(text) and any(map(str.isalpha, text))


def cancelled(texts: Mapping[int, str], struck: Container[int], used: Container[int]) -> set[int]:
    """The columns of the records whose name is struck. `used` are the columns that the sheet's tables fill.

    Left in, such a record's price would be quoted and added with nothing to say what it is for.
    """
    columns: set[int] = set()
    for record in _records(texts, used):
        names = [column for column in record if is_name(texts[column])]
        if not names or names[0] not in struck:
            continue
        is_first = all(texts[column].isdigit() for column in record if column < names[0])
        if is_first or all(column in struck for column in names):
            columns.update(record)
    return columns


def _records(texts: Mapping[int, str], used: Container[int]) -> list[list[int]]:
    """Parts the row where a name follows an empty column, as it does in tables side by side."""
    records: list[list[int]] = []
    for column in sorted(texts):
        if not records or column - 1 not in used and is_name(texts[column]):
            records.append([])
        records[-1].append(column)
    return records
