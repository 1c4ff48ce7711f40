"""The column of figures that a cue such as "total" or "how many" is about."""

from assistant.answer.tables.choices import Unclear, Unsuited, as_measure, best_column, labels, measures
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, FAINT, RELATED
from assistant.answer.tables.reading import Reading
from retrieval.tables.columns import ColumnKind
from retrieval.tables.queries import Comparison

_SURELY = 0.65
_MOST_WORDS = 3


def words_after(reading: Reading, cue: range) -> list[int]:
    """The words that follow a cue without a break, as "open tickets" follows "how many"."""
    wording, free, found = reading.links.wording, reading.free, list[int]()
    for n in range(cue[-1] + 1, len(wording.words)):
        is_cue = n in wording.cued and n not in reading.named
        if found and (is_cue or (wording.words[n].is_function and wording.words[n].key not in ("de", "of"))):
            break
        found += [n] * (n in free and not is_cue)
    return found[:_MOST_WORDS]


def head_after(reading: Reading, cue: range) -> list[int]:
    """The noun that the cue is about, with the words that qualify it."""
    words = words_after(reading, cue)
    return [n for n in words if n == cue[-1] + 1 or not reading.links.wording.is_verb(n)]


def measure_at(reading: Reading, cue: range) -> int:
    """Raises Unclear or Unsuited."""
    links = reading.links
    fixed = {condition.column for _, condition in reading.placed if condition.test is Comparison.EQUAL}
    # "Average priority" is of a column that is otherwise a label.
    named = [
        n
        for n in labels(links)
        if links.view.columns[n].has_figures
        and links.fully_named(n, words_after(reading, cue)[:1])
        and not links.view.columns[n].has_years
    ]
    columns = [
        *measures(links),
        *(named if cue in reading.cues(Cue.AVERAGE, Cue.GREATEST, Cue.LEAST) else ()),
    ]
    scores = {
        n: as_measure(links, n, reading.free, cue) - 0.05 * (n in reading.filtered) - (n in fixed)
        for n in columns
    }
    if (column := best_column(links, scores)) is None:
        raise Unsuited(cue)
    is_named = any(links.strength(place, column) >= FAINT for place in reading.free)
    if len(columns) > 1 and not is_named and links.money(column) < FAINT:
        raise Unclear(*columns)
    return column


def counted_figure(reading: Reading, cue: range) -> int | None:
    """The column that holds the number asked for, as "Staff" does for "how many staff". Raises Unclear."""
    links, wording, head = reading.links, reading.links.wording, head_after(reading, cue)
    counts = [
        n
        for n in measures(links)
        if n not in reading.filtered
        and links.money(n) < _SURELY
        and links.view.columns[n].kind is not ColumnKind.SHARE
    ]
    as_rows = max((links.strength(place, n) for place in head[:1] for n in labels(links)), default=0)
    naming = [*head, *(n for n in cue if n in wording.content), *reading.named]

    def names(place: int, column: int) -> bool:
        is_of_units = wording.chance(place, "quantity") >= _SURELY <= links.meaning(column).of(
            "quantity"
        ) and wording.follows(place + 2, "de", "of")
        least = max(
            ALIKE, (as_rows + 0.01) * (not is_of_units), RELATED * (links.to_table.get(place, 0) >= RELATED)
        )
        return links.strength(place, column) >= (RELATED if wording.is_idle(place) else least)

    named = [n for n in counts if any(names(place, n) for place in naming)]
    # In "how many bolts are in stock", the thing counted is a cell.
    is_one = cue[-1] + 1 in reading.used and len(links.view.rows.meeting(reading.conditions)[:2]) == 1
    says_so = (
        is_one
        or reading.cues(Cue.SUM)
        or any(wording.chance(n, "quantity") >= ALIKE for n in reading.free if n not in cue)
    )
    is_of_a_cell = cue[-1] + 1 in reading.used and says_so
    if not named and is_of_a_cell:
        named = [n for n in counts if links.meaning(n).of("quantity") >= ALIKE]
    if named and head:  # any of the counts may be the one, by the words that follow
        named = [
            n for n in counts if n in named or any(links.strength(place, n) >= RELATED for place in head)
        ]
    return best_column(links, {n: as_measure(links, n, reading.free, cue) for n in named})
