"""CSV and TSV. Values stay as they were typed, so no decimal comma or date is ever reinterpreted."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import StringIO
from itertools import islice

from django.utils.translation import gettext as _

from retrieval.readers import limits
from retrieval.readers.base import Reading, Unreadable, decode
from retrieval.readers.sheets import doubtful_headers, sheet_blocks
from retrieval.readers.tables import Row, could_be_header

_DELIMITERS = "\t;|,"  # in a tie the comma loses, since it is also in figures and prose
_DECLARED = re.compile(r'"?sep=(.)"?[\r\n]+')
_AMOUNT = re.compile(r"[-R$ ]*[\d.]+,\d+%?")
_SAMPLE_LENGTH = 100_000

csv.field_size_limit(2**24)


def read_csv(data: bytes) -> Reading:
    text = decode(data)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text[:_SAMPLE_LENGTH])
    cells = 0
    for count, record in enumerate(filter(any, _records(text, delimiter)), 1):  # checks the limits first
        cells += len(record)
        limits.check_rows(count, cells)
    rows = [
        Row([" ".join(cell.split()) for cell in record], {"row": number})
        for number, record in enumerate(_records(text, delimiter), 1)
        if any(map(str.strip, record))
    ]
    _refuse_shifted(rows, delimiter)
    doubtful: list[int] = []
    return Reading(list(sheet_blocks(rows, doubtful)), warning=doubtful_headers(doubtful))


def _delimiter(sample: str) -> str:
    """Picks the delimiter that splits most lines alike. Titles and decimal commas mislead `csv.Sniffer`."""

    def agreement(delimiter: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            records = csv.reader(StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
            widths.update(len(record) for record in islice(records, 200) if len(record) > 1)
        return max(widths.values(), default=0)

    lines = sample.split("\n", 200)[1:200]
    is_one_column = "," not in sample.partition("\n")[0] and all(
        _AMOUNT.fullmatch(line.strip()) for line in lines if "," in line
    )
    return max(_DELIMITERS[:-1] if is_one_column else _DELIMITERS, key=agreement)


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    if f'" {delimiter}' in text or '" \n' in text or '" \r' in text:  # spaces after a closing quotation mark
        text = re.sub(f'" +(?=[{re.escape(delimiter)}\r\n])', '"', text)
    parse = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    lines = StringIO(f"{text}\n\n", newline="")
    records, line, start = parse(lines), 1, 0
    try:
        for record in records:
            # Within a line a stray mark is harmless. Across lines, a value may have swallowed rows.
            if records.line_num > line:
                list(parse(StringIO(f"{text[start : lines.tell()]}\n", newline=""), strict=True))
            yield record
            line, start = records.line_num + 1, lines.tell()
    except csv.Error as error:
        cause = _("The file is cut off, or a quotation mark on line %d is not closed.") % line
        raise Unreadable(cause) from error


def _refuse_shifted(rows: list[Row], delimiter: str) -> None:
    """Raises Unreadable if a row is wider than its header, as when a value has an unquoted delimiter."""
    header: Row | None = None
    for previous, row, following in zip([None, *rows], rows, [*rows[1:], None], strict=False):
        if previous is None or int(row.location["row"]) > int(previous.location["row"]) + 1:
            header = None
        if header is None or len(row.cells) > len(header.cells) and _heads(row, following, header):
            header = row if not row.is_banner and could_be_header(row) else None
        elif any(row.cells[len(header.cells) :]):
            raise Unreadable(
                _(
                    "Row %(row)s has %(values)d values, but its header has %(columns)d. "
                    "Put values that contain %(delimiter)r in quotation marks."
                )
                % {
                    "row": row.location["row"],
                    "values": len(row.cells),
                    "columns": len(header.cells),
                    "delimiter": delimiter,
                }
            )


def _heads(row: Row, following: Row | None, header: Row) -> bool:
    """Whether what seemed the header was a line above the real one."""
    as_wide = following is not None and len(following.cells) > len(header.cells)
    return as_wide and could_be_header(row)
