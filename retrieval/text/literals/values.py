"""The kinds of literal, and the values that they hold."""

from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    PERCENT = "percent"
    DURATION = "duration"
    MEASURE = "measure"
    DATE = "date"
    TIME = "time"
    CODE = "code"
    LINK = "link"
    NAME = "name"


class Bound(StrEnum):
    EXACT = "exact"
    ABOUT = "about"
    AT_LEAST = "at least"
    OVER = "over"
    AT_MOST = "at most"
    UNDER = "under"

    @property
    def side(self) -> int:
        """1 for a floor, -1 for a ceiling, 0 for neither."""
        return (self in (Bound.AT_LEAST, Bound.OVER)) - (self in (Bound.AT_MOST, Bound.UNDER))


class Flow(StrEnum):
    """What the words around an amount call it. Prose gives a sign this way, and a table by a minus."""

    GAIN = "gain"
    LOSS = "loss"
    OUT = "out"  # a cost, which accounts print with either sign


@dataclass(frozen=True)
class Unit:
    kind: Kind
    base: str  # what it converts to: "kg", "second", "BRL"; empty for a plain number
    factor: float = 1.0
    offset: float = 0.0
    system: str = ""  # conversions between two systems are rounded


NO_UNIT = Unit(Kind.NUMBER, "")


@dataclass(frozen=True)
class Conventions:
    """What the document says about reading its figures, which one sentence of it may not show."""

    day_first: bool | None = None  # None leaves 03/04 to the language
    scale: int = 1  # of the amounts in cells: 1000 under "Figures in thousands"
    currency: Unit | None = None  # stated with the scale


NO_CONVENTIONS = Conventions()


@dataclass(frozen=True)
class Quantity:
    number: float  # in its own unit
    unit: Unit = NO_UNIT
    bound: Bound = Bound.EXACT
    period: float | None = None  # for a rate, the length of its period in seconds
    calendar: str = ""  # "business" or "calendar", where the text says which days
    counted: str = ""  # the stem of the word after a plain number
    version: str = ""  # its spelling where it numbers a version, since 3.10 is then not 3.1
    printed: float | None = field(default=None, compare=False)  # the cell's number before a stated scale
    flow: Flow | None = field(default=None, compare=False)

    @property
    def amount(self) -> float:
        """The number converted to the base unit."""
        return (self.number + self.unit.offset) * self.unit.factor


@dataclass(frozen=True)
class Date:
    """A date, possibly partial. The parts that the text does not give are None."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    quarter: int | None = None
    half: int | None = None
    weekday: int | None = None  # Monday is 0

    @property
    def parts(self) -> dict[str, int]:
        return {name: part for name, part in vars(self).items() if part is not None}


@dataclass(frozen=True)
class Time:
    minutes: frozenset[int]  # since midnight; two readings where morning or evening is not said
    duration: int | None = field(default=None, compare=False)  # in seconds, where "1h30" may be one


@dataclass(frozen=True)
class Literal:
    kind: Kind
    text: str
    start: int
    end: int
    value: Quantity | Date | Time | str
    # True where the wording may state no value: "one", "first" or "monthly" are often only grammar.
    loose: bool = False
