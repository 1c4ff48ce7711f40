"""A column's type, told from all of its cells and from its name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any, Self, TypeVar

from retrieval.readers.base import Exact
from retrieval.tables.cells import Figure, read_date, read_figure
from retrieval.tables.keys import key_of
from retrieval.text.literals.units import CURRENCY_SIGNS, UNITS
from retrieval.text.patterns import any_of, any_word
from retrieval.text.words import fold

Choice = TypeVar("Choice", str, bool)

MOST_CATEGORIES = 40
_LONGEST_CATEGORY = 60
_TYPED_FROM = 0.6  # the share of a column's cells that must be figures, or dates
_LARGEST = Decimal(10) ** 24
_MOST_PLACES = 6
_YEARS = range(1800, 2101)
# " r " is the key of "R$ -", a sheet's way of showing nothing.
_NO_VALUE = {"", " r ", " n a ", " na ", " n d ", " nd ", " null ", " nan ", " none ", " tbc ", " tbd "}
_CODE = re.compile(r"0\d+|\d{11,}")
_CURRENCY = re.compile(rf"(?<![a-z]){any_of(CURRENCY_SIGNS)}(?!(?<=[a-z])[a-z])")
_CURRENCIES = {unit.base for unit in CURRENCY_SIGNS.values()}
_OF_MONEY = re.compile("[$€£]|" + any_word("dollars pounds euros reais usd brl eur gbp"))
_OF_A_COUNT = re.compile(
    any_word(r"\w*count no n number numero q(?:ty|tde?) quanti\w+ staff employees funcionarios units")
)
_SHARE = re.compile("%|" + any_word(r"percent\w* pct porcent\w*"))
_UNIT_IN_NAME = re.compile(rf"[(\[](?:in |em )?({any_of(UNITS)})[)\]]")
_LEADS_TO_SCALE = r"(?:\b(?:in|em) (?:\S{0,3}[$€£] ?)?|[$€£(] ?|\b(?:usd|brl|eur|gbp) )"
_SCALES = {
    10**3: re.compile(rf"{_LEADS_TO_SCALE}(?:thousands?|milhares|mil|['’]?000s?|k(?![-\w]))\b|['’]000s?\b"),
    10**6: re.compile(rf"{_LEADS_TO_SCALE}(?:millions?|milhoes|mn)\b|[$€£] ?(?:mm?|mi)\b"),
    10**9: re.compile(rf"{_LEADS_TO_SCALE}(?:billions?|bilhoes|bn|bi)\b"),
}


class ColumnKind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    MONEY = "money"
    SHARE = "share"
    DATE = "date"


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnKind = ColumnKind.TEXT
    unit: str = ""  # a currency's code, "%", or a unit as written
    scale: int = 1  # 1000 for "in thousands"; its numbers are stored as written
    decimal_mark: str = "."
    places: int = 0
    groups_digits: bool = False  # whether it writes a mark between thousands
    day_first: bool = True
    guessed: str = ""  # a cell that reads two ways, if nothing in the table says which is meant
    filled: int = 0
    distinct: int = 0
    least: float | None = None
    greatest: float | None = None
    is_outflow: bool = False  # nearly all of it is negative, as spending is in a ledger
    is_rate: bool = False  # another column is this one times a quantity
    mean_words: float = 0
    has_codes: bool = False  # most of its texts are short and have a digit
    categories: list[str] = field(default_factory=list)  # its commonest short texts
    personal: list[str] = field(
        default_factory=list
    )  # the kinds of personal data that mask it, if restricted

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "kind": ColumnKind(fields["kind"])})

    @property
    def has_figures(self) -> bool:
        return self.kind not in (ColumnKind.TEXT, ColumnKind.DATE)

    @property
    def has_integers(self) -> bool:
        return self.kind is ColumnKind.NUMBER and not self.places

    @property
    def has_years(self) -> bool:
        return self.has_integers and all(int(each or 0) in _YEARS for each in (self.least, self.greatest))

    def number(self, cell: str) -> Decimal | None:
        """The cell's figure, or its date's ordinal. None if it is neither, or is in another unit."""
        if self.kind is ColumnKind.DATE:
            dates = read_date(cell)
            return Decimal(dates[self.day_first].toordinal()) if self.day_first in dates else None
        return self._value(read_figure(cell)) if self.has_figures else None

    def _value(self, figure: Figure | None) -> Decimal | None:
        if not figure or figure.unit not in ("", self.unit):
            return None
        value = figure.values.get(self.decimal_mark, next(iter(figure.values.values())))
        return value if abs(value) < _LARGEST else None


@dataclass(frozen=True)
class _Read:
    """The distinct cells of a column, each read both ways."""

    counts: Counter[str]
    figures: dict[str, Figure]
    dates: dict[str, dict[bool, date]]


def typed_columns(
    names: Sequence[str], cells: Sequence[Sequence[str]], above: str, language: str
) -> list[Column]:
    """`cells` has a sequence for each column. `above` is the table's title and notes, for their scale."""
    reads = list(map(_read, cells))
    # What one column leaves open, the others settle.
    mark = _vote(figure.values for read in reads for figure in read.figures.values())
    day_first = _vote(dates for read in reads for dates in read.dates.values())
    columns = []
    for name, read in zip(names, reads, strict=True):
        column = Column(name, filled=read.counts.total(), distinct=len(set(map(key_of, read.counts))))
        if read.dates:
            columns.append(_of_dates(column, read, day_first, language))
        elif read.figures:
            columns.append(_of_figures(column, read, mark, above, language))
        else:
            columns.append(_of_texts(column, read.counts))
    return columns


def _read(cells: Sequence[str]) -> _Read:
    counts = Counter(filter(None, cells))
    with_digits = [cell for cell in counts if re.search(r"\d", cell[:30])]
    # "n/a" says nothing of the type, however often it is there.
    blank = sum(count for cell, count in counts.items() if len(cell) < 8 and key_of(cell) in _NO_VALUE)
    enough = max(_TYPED_FROM * (counts.total() - blank), 1)
    if sum(map(counts.__getitem__, with_digits)) < enough:
        return _Read(counts, {}, {})
    dates = {cell: found for cell in with_digits if (found := read_date(cell))}
    # Eight digits are as often a code, so then nearly all must be dates.
    is_bare = all(map(str.isdecimal, dates)) and len(dates) < max(0.95 * len(with_digits), 3)
    if sum(map(counts.__getitem__, dates)) >= enough and not is_bare:
        return _Read(counts, {}, dates)
    figures = {cell: figure for cell in with_digits if (figure := read_figure(cell))}
    are_codes = sum(bool(_CODE.fullmatch(cell)) for cell in figures) > len(figures) / 10
    if sum(map(counts.__getitem__, figures)) >= enough and not (are_codes and max(map(len, figures)) > 2):
        return _Read(counts, figures, {})
    return _Read(counts, {}, {})


def _vote(readings: Iterable[Mapping[Choice, object]]) -> Choice | None:
    """The commonest way of reading among the cells that have only one."""
    votes = Counter(next(iter(each)) for each in readings if len(each) == 1)
    return max(votes, key=votes.__getitem__, default=None)


def _ambiguous(readings: Mapping[str, Mapping[Any, object]]) -> str:
    return next((str(cell) for cell, each in readings.items() if len(set(each.values())) > 1), "")


def _of_dates(column: Column, read: _Read, of_table: bool | None, language: str) -> Column:
    own = _vote(read.dates.values())
    known = of_table if own is None else own
    day_first = language == "pt" if known is None else known
    days = [dates[day_first].toordinal() for dates in read.dates.values() if day_first in dates]
    guessed = _ambiguous(read.dates) if known is None else ""
    return replace(
        column,
        kind=ColumnKind.DATE,
        day_first=day_first,
        guessed=guessed,
        least=min(days),
        greatest=max(days),
    )


def _of_figures(column: Column, read: _Read, of_table: str | None, above: str, language: str) -> Column:
    name, figures = fold(column.name).replace("_", " "), read.figures
    units = Counter(figure.unit for figure in figures.values() if figure.unit)
    own = max(units, key=units.__getitem__, default="")
    unit = own if units[own] >= len(figures) / 2 else _unit_in(name) or own
    known = _vote(figure.values for figure in figures.values()) or of_table
    known = known or {"BRL": ",", "USD": ".", "GBP": "."}.get(unit)
    mark = known or ("," if language == "pt" else ".")
    kind = ColumnKind.MONEY if unit in _CURRENCIES else ColumnKind.SHARE if unit == "%" else ColumnKind.NUMBER
    places = max(figure.places.get(mark, max(figure.places.values())) for figure in figures.values())
    places *= not all(cell.endswith(".0") for cell in figures)  # as programs write whole numbers
    guessed = (
        "" if known else _ambiguous({c: f.values for c, f in figures.items() if not isinstance(c, Exact)})
    )
    groups = any(re.search(rf"\d{re.escape(',' if mark == '.' else '.')}\d{{3}}", cell) for cell in figures)
    column = replace(column, kind=kind, unit=unit, decimal_mark=mark, guessed=guessed, groups_digits=groups)
    values = [float(value) for figure in figures.values() if (value := column._value(figure)) is not None]
    column = replace(column, places=min(places, _MOST_PLACES), least=min(values, default=0))
    is_outflow = sum(value < 0 for value in values) >= 0.9 * len(values) > 0
    column = replace(column, greatest=max(values, default=0), is_outflow=is_outflow)
    if kind is ColumnKind.SHARE or column.has_years:
        return column
    # "In thousands of dollars" is not said of a column of people.
    applies = kind is ColumnKind.MONEY or not (_OF_MONEY.search(fold(above)) and _OF_A_COUNT.search(name))
    return replace(column, scale=_scale_in(name) or (applies and _scale_in(fold(above))) or 1)


def _unit_in(name: str) -> str:
    if currency := _CURRENCY.search(name):
        return CURRENCY_SIGNS[currency[0]].base
    unit = _UNIT_IN_NAME.search(name)
    return "%" if _SHARE.search(name) else unit[1] if unit else ""


def _scale_in(text: str) -> int | None:
    return next((scale for scale, wording in _SCALES.items() if wording.search(text)), None)


def _of_texts(column: Column, counts: Counter[str]) -> Column:
    words = sum((cell.count(" ") + 1) * count for cell, count in counts.items())
    short = [str(cell) for cell, _ in counts.most_common(MOST_CATEGORIES) if len(cell) <= _LONGEST_CATEGORY]
    has_codes = sum(cell.count(" ") < 2 and bool(re.search(r"\d", cell)) for cell in counts) > len(counts) / 2
    mean_words = round(words / max(counts.total(), 1), 1)
    return replace(column, mean_words=mean_words, has_codes=has_codes, categories=short)
