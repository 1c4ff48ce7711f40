"""The rows of a correction, which count in place of those that it retires."""

import re
from collections.abc import Sequence

from retrieval.models import Chunk, TableRow, TableWord
from retrieval.tables.columns import Column
from retrieval.tables.keys import LONGEST_WORD
from retrieval.tables.storage import keys_of, words_of
from retrieval.text.patterns import any_of

# Whatever may be personal data. The finder that knows is out of a correction's reach.
_PERSONAL = re.compile(r"\S+@\S+|\d(?:\W{0,2}\d){8,}")


def store_corrected(corrected: Chunk, original: Chunk, replaced: Sequence[int]) -> None:
    """Adds the corrected chunk's rows to the table of those that it replaces, unless they are there."""
    before = _rows_at(original, replaced)
    if not before or corrected.table_rows.exists():
        return
    table, wrong, rows = before[0].table, " ".join(original.wording(replaced)), list[TableRow]()
    for sentence, text in enumerate(corrected.wording(range(len(corrected.sentences)))):
        former = before[min(len(rows), len(before) - 1)]
        if cells := _cells_in(text, table.columns, former.cells, wrong):
            rows.append(_changed(former, cells, corrected, sentence))
    TableRow.objects.bulk_create(rows)
    words = {
        each
        for row in rows
        for n, key in enumerate(row.keys)
        for each in words_of(n, table.columns[n], [key])
    }
    new = (
        TableWord(site_id=table.site_id, table=table, column=n, word=word[:LONGEST_WORD]) for n, word in words
    )
    TableWord.objects.bulk_create(new, ignore_conflicts=True)


def _rows_at(chunk: Chunk, numbers: Sequence[int]) -> list[TableRow]:
    rows = TableRow.objects.of_tenant(chunk.site_id).select_related("table").order_by("start")
    if hasattr(chunk, "born_of"):
        return list(rows.filter(chunk=chunk, sentence__in=numbers))
    # A long row is several sentences, and may have begun in an earlier chunk.
    start, end = (
        chunk.start + chunk.sentences[numbers[0]].start,
        chunk.start + chunk.sentences[numbers[-1]].end,
    )
    return list(rows.filter(table__document=chunk.document_id, start__lt=end, end__gt=start))


def _cells_in(text: str, columns: Sequence[Column], former: Sequence[str], wrong: str) -> list[str] | None:
    """Reads "Name: value; Name: value" back into cells. A cell that it does not replace stays as it was."""
    names = [column.name for column in columns]
    _, *named = re.split(rf"(?:^|; )({any_of(filter(None, names))}): ", text)
    if not named:
        return None
    cells = [cell if cell in text or cell not in wrong else "" for cell in former]
    unset = list(range(len(names)))
    for name, value in zip(named[::2], named[1::2], strict=True):
        for n in [n for n in unset if names[n] == name][:1]:
            unset.remove(n)
            is_cut = former[n] not in wrong and former[n].startswith(value)
            cells[n] = former[n] if is_cut or f"{value};".startswith(f"{former[n]};") else value
    return cells


def _changed(former: TableRow, cells: list[str], chunk: Chunk, sentence: int) -> TableRow:
    keys, numbers = list(former.keys), list(former.numbers)
    for n, column in enumerate(former.table.columns):
        if cells[n] != former.cells[n]:
            numbers[n] = column.number(cells[n])
            spans = [(*found.span(), "") for found in _PERSONAL.finditer(cells[n]) if numbers[n] is None]
            [keys[n]] = keys_of(column, [cells[n]], [numbers[n]], {0: spans} if spans else {})
    place = {"table": former.table, "chunk": chunk, "sentence": sentence, "start": former.start, "end": 0}
    return TableRow(
        site_id=former.site_id, is_total=former.is_total, cells=cells, keys=keys, numbers=numbers, **place
    )
