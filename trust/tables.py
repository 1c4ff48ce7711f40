"""Reading a CSV file as people save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from retrieval.readers.base import Unreadable, decode
from retrieval.text.words import words

MOST_BYTES = 5 * 2**20
MOST_ROWS = 20_000
_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30


class NoHeader(ValidationError):
    pass


@dataclass(frozen=True)
class Row:
    place: str  # how to find it in its source
    cells: Mapping[str, str]  # only of the columns that the source has


def read_table(data: bytes, columns: Mapping[str, Collection[str]], one_of: Collection[str]) -> list[Row]:
    """Returns a CSV file's rows, or raises ValidationError.

    `columns` maps each field to its folded headers. The header must name at least one field of `one_of`.
    """
    text = text_of(data)
    fields = {header: field for field, headers in columns.items() for header in headers}
    lines = io.StringIO(text, newline=None).readlines()
    headers = [
        (number, delimiter, [fields.get(" ".join(words(cell)), "") for cell in line.split(delimiter)])
        for number, line in enumerate(lines[:_LINES_ABOVE_HEADER])
        for delimiter in _DELIMITERS
    ]
    headers = [each for each in headers if set(each[2]) & set(one_of)]
    if not headers:
        raise NoHeader(_("No header was found. Name the columns: %s.") % ", ".join(columns))
    above, delimiter, _named = max(headers, key=lambda each: (len(set(each[2]) - {""}), -each[0]))
    records = _records(lines, above, delimiter)
    header = [fields.get(" ".join(words(cell)), "") for cell in next(records)[1]]
    if repeated := sorted({field for field in header if field and header.count(field) > 1}):
        raise ValidationError(_("More than one column stands for: %s.") % ", ".join(repeated))
    return list(_rows(records, header, fields))


def text_of(data: bytes) -> str:
    if len(data) > MOST_BYTES:
        raise ValidationError(_("The file is over the limit of %d MB.") % (MOST_BYTES // 2**20))
    try:
        return decode(data).lstrip("\ufeff")
    except Unreadable as error:
        raise ValidationError(str(error)) from error


def _records(lines: list[str], above: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield above + reader.line_num, [" ".join(cell.split()) for cell in cells]
    except csv.Error as error:
        cause = _("Line %(line)d: check the quotation marks (%(cause)s).")
        raise ValidationError(cause % {"line": above + reader.line_num, "cause": error}) from error


def _rows(
    records: Iterator[tuple[int, list[str]]], header: list[str], fields: Mapping[str, str]
) -> Iterator[Row]:
    for count, (line, cells) in enumerate((each for each in records if any(each[1])), 1):
        if count > MOST_ROWS:
            raise ValidationError(_("The file is over the limit of %d rows.") % MOST_ROWS)
        if any(cells[len(header) :]):
            cause = _(
                "Line %d has more cells than the header. Put quotation marks around a cell that is a list."
            )
            raise ValidationError(cause % line)
        if [fields.get(" ".join(words(cell)), "") for cell in cells] != header:  # skips a repeated header
            padded = zip(header, cells + [""] * len(header), strict=False)
            yield Row(_("Line %d") % line, {field: cell for field, cell in padded if field})


def listed(cell: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,;|\n]", cell) if item.strip()]
