"""A query and its figures in plain words."""

from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal

from assistant.answer.tables.phrases import phrase
from assistant.answer.tables.views import View
from assistant.answer.types.phrases import say
from retrieval.tables.columns import ColumnKind
from retrieval.tables.queries import Action, Comparison, Condition, Query
from retrieval.text.words import shortened

_SIGNS = {"BRL": "R$ ", "USD": "$", "GBP": "£", "EUR": "€"}
_EXACT = Context(prec=60, rounding=ROUND_HALF_UP)
_SWAPPED = str.maketrans(",.", ".,")
_VALUES_NAMED, _LONGEST_VALUE = 6, 120


@dataclass(frozen=True)
class Teller:
    view: View
    language: str

    def say(self, name: str, **values: object) -> str:
        return phrase(name, self.language, **values)

    def rows(self, count: int) -> str:
        return self.say("one_row" if count == 1 else "rows", n=count)

    def figure(self, number: Decimal, column: int) -> str:
        """A number or a date, spelled as its column spells them. No digit that it has to the cent is lost."""
        typed = self.view.columns[column]
        if typed.kind is ColumnKind.DATE:
            return say("day", self.language, day=date.fromordinal(int(number)))
        finest = max(typed.places, 2, 2 - number.adjusted() if abs(number) < 1 else 0)
        rounded = _EXACT.quantize(abs(number), Decimal(1).scaleb(-min(finest, 12)))
        is_exact = rounded == _EXACT.quantize(rounded, shown := Decimal(1).scaleb(-typed.places))
        digits = format(
            _EXACT.quantize(rounded, shown) if is_exact else rounded, ",f" if typed.groups_digits else "f"
        )
        digits = digits.translate(_SWAPPED) if typed.decimal_mark == "," else digits
        unit = (
            "" if typed.unit in _SIGNS or not typed.unit else "%" if typed.unit == "%" else f" {typed.unit}"
        )
        return f"{'-' * (number < 0)}{_SIGNS.get(typed.unit, '')}{digits}{unit}{self.scale(column)}"

    def scale(self, column: int) -> str:
        scale = self.view.columns[column].scale
        return f" ({self.say(f'in_{scale}')})" if scale > 1 else ""

    def query(self, query: Query, what: str = "") -> str:
        """`what` takes the place of "Rows", as the name of the cell that is looked up."""
        what = what or self.heading(query)
        if query.group_by is not None:
            by = f"by_{query.period}" if query.period else "by"
            what = self.say(by, what=what, column=self.view.names[query.group_by])
        what = self.say("where", what=what, conditions=self.conditions(query)) if query.conditions else what
        if query.first and query.group_by is not None:
            end = "lowest" if query.from_end or query.action is Action.LEAST else "highest"
            return self.say(f"{end}_group{'s' * (query.first > 1)}", what=what, n=query.first)
        return what

    def conditions(self, query: Query) -> str:
        return self.say("and").join(map(self._condition, query.conditions))

    def heading(self, query: Query) -> str:
        if query.column is None:
            is_cut = query.action is Action.LIST and query.first
            return self.say(
                ("last" if query.from_end else "first") if is_cut else query.action, n=query.first
            )
        name = {Action.LIST: "values", Action.COUNT: "count_values"}.get(query.action, query.action)
        is_ranked = query.seeks_extreme
        is_dated = is_ranked and self.view.columns[query.column].kind is ColumnKind.DATE
        what = self.say(name + "_date" * is_dated, column=self.view.names[query.column])
        is_several = is_ranked and query.group_by is None and (query.first or 1) > 1
        return self.say("ranked", what=what, n=query.first) if is_several else what

    def _condition(self, condition: Condition) -> str:
        n, name = condition.column, str(condition.test)
        typed = self.view.columns[n]
        if typed.kind is not ColumnKind.TEXT:
            values = [self.figure(number, n) for number in condition.numbers(typed)]
        else:
            values = [shortened(self.view.text(each, n), _LONGEST_VALUE) for each in condition.values]
        if condition.test is Comparison.CONTAINS:
            values, name = [f"“{each}”" for each in values], "lacks" if condition.negated else name
        elif typed.kind is ColumnKind.DATE and name not in (
            Comparison.EQUAL,
            Comparison.BETWEEN,
            Comparison.EMPTY,
        ):
            name += "_date"
        values[_VALUES_NAMED:] = ["…"] * (len(values) > _VALUES_NAMED)
        value = self.say("and" if condition.test is Comparison.BETWEEN else "or").join(values)
        return self.say(
            name, column=self.view.names[n], be=self.say("is_not" if condition.negated else "is"), value=value
        )
