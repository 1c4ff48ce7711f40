"""What goes with a struck-out cell on a sheet, where several tables share one grid."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice

from retrieval.readers.struck import header_size, is_cancelled, is_name, struck_columns
from retrieval.readers.tables import Row, could_be_header, heads_groups

_LOOK_AHEAD = 10


@dataclass
class Headers:
    """Follows a sheet's tables, to know the columns whose header is struck out."""

    struck: set[int] = field(default_factory=set)
    rows_left: int = 0  # of the current header
    has_table: bool = False
    is_parted: bool = True  # from the table above, by an empty row

    def take(self, row: Row, written: Row, below: Iterable[Row]) -> bool:
        """Whether the row is part of a header. `written` is the row with its struck texts."""
        may_open = not self.rows_left and (self.is_parted or row.marked)
        if may_open and (not written.is_banner or heads_groups(written)) and could_be_header(written):
            self._open([row, *islice(below, _LOOK_AHEAD)])
        if self.rows_left or len(written.filled) > 1:
            self.has_table, self.is_parted = True, False
        is_header, self.rows_left = self.rows_left > 0, max(self.rows_left - 1, 0)
        return is_header

    def _open(self, rows: list[Row]) -> None:
        # Further down, a row of words may as well be a record, unless it is bold or has figures under it.
        is_evident = (
            rows[0].marked
            and self.is_parted
            or not all(is_name(cell) for row in rows[1:2] for cell in row.filled)
        )
        if (is_evident or not self.has_table) and (size := header_size(rows)):
            self.struck, self.rows_left = struck_columns(rows[:size]), size


def cancelled(texts: Mapping[int, str], struck: Container[int], used: Container[int]) -> set[int]:
    """The columns of the records that are cancelled. `used` are the columns that the sheet's tables fill."""
    return {column for record in _records(texts, used) if is_cancelled(record, struck) for column in record}


def _records(texts: Mapping[int, str], used: Container[int]) -> list[dict[int, str]]:
    """Parts the row where a name follows an empty column, as it does in tables side by side."""
    records: list[dict[int, str]] = []
    for column in sorted(texts):
        if not records or column - 1 not in used and is_name(texts[column]):
            records.append({})
        records[-1][column] = texts[column]
    return records
