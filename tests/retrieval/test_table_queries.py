"""Typed columns, total rows, and the engine beside a plain Python reference."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from random import Random

import pytest
from django.core.files.base import ContentFile

from retrieval.readers import read
from retrieval.tables.columns import typed_columns
from retrieval.tables.engine import Rows
from retrieval.tables.queries import Action, BadQuery, Comparison, Condition, Period, Query
from retrieval.tables.totals import total_rows
from tests.support.office_files import saved, workbook


def typed(name, *cells, above="", language="en"):
    [column] = typed_columns([name], [cells], above, language)
    return column, [column.number(cell) for cell in cells]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "unit", "numbers"),
    [
        ("Custo", ["R$ 1.234,50", "R$ 980", "-R$ 12,00"], "money", "BRL", ["1234.5", "980", "-12"]),
        ("Net", ["(1,200.50)", "1,500", "7"], "number", "", ["-1200.5", "1500", "7"]),
        ("Peso", ["1.500", "2,5"], "number", "", ["1500", "2.5"]),
        ("Cost (USD)", ["12", "n/a", "n/a", "4"], "money", "USD", ["12", None, None, "4"]),
        ("Budget", ["$5m", "$20k"], "money", "USD", ["5000000", "20000"]),
        ("Fee", ["£5", "£6", "€7"], "money", "GBP", ["5", "6", None]),
        ("Done", ["45%", "7.5%"], "share", "%", ["45", "7.5"]),
        ("Load", ["5 kg", "7 kg", "1 t"], "number", "kg", ["5", "7", None]),
        ("Postcode", ["01310", "04567"], "text", "", [None, None]),
    ],
)
def test_a_column_of_figures_is_read_as_its_cells_agree(name, cells, kind, unit, numbers):
    column, found = typed(name, *cells)
    assert (column.kind, column.unit, column.guessed) == (kind, unit, "")
    assert found == [each and Decimal(each) for each in numbers]


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2025", "25/04/2025"],
        ["04/03/2025", "04/25/2025"],
        ["2025-04-03 09:30", "2025-04-25T10:00:00Z"],
        ["3-Apr-25", "April 25, 2025"],
        ["3 de abril de 2025", "25.04.2025"],
    ],
)
def test_the_other_dates_of_a_column_say_how_one_reads(cells):
    column, found = typed("Due", *cells)
    assert found == [date(2025, 4, day).toordinal() for day in (3, 25)] and not column.guessed


def test_what_nothing_settles_follows_the_language_and_is_noted():
    column, found = typed("Prazo", "03/04/2025", "05/06/2025", language="pt")
    assert (column.guessed, found[0]) == ("03/04/2025", date(2025, 4, 3).toordinal())
    assert typed("Total", "1.500", "2.250", language="pt")[0].guessed == "1.500"


def test_a_scale_comes_from_the_name_or_from_above_but_not_for_years():
    assert typed("Spend (£000)", "12", "15")[0].scale == 1000
    assert typed("Receita", "12", "15", above="Valores em R$ milhões")[0].scale == 10**6
    assert typed("Year", "2023", "2024", above="In thousands")[0].scale == 1


@pytest.mark.parametrize(
    ("lines", "totals"),
    [
        ("Oak,Reno,A,100|Ash,Reno,B,250|Total,,,350", {2}),
        ("Oak,Reno,A,100|Total Energies,Reno,B,250|Elm,Ely,B,5", set()),
        ("Oak,Reno,A,100|Ash,Reno,B,250|,,,350|Elm,Ely,B,50|Fir,Ely,B,70|Subtotal,,,120", {2, 5}),
        ("North,,,350|Oak,Reno,A,100|Ash,Reno,B,250|Elm,Ely,B,0", {0}),
        ("Nevada,NV,A,3600|" + "|".join(f"Town {n},NV,B,{n}00" for n in range(1, 9)), {0}),
        ("Oak,Reno,A,50|Ash,Reno,B,25|Elm,Ely,B,75|Fir,Ely,B,50|Max,Ely,A,200", set()),
        ("Oak,Reno,A,100|Ads,Social Media,,250|Total Wine,Reno,,33|Elm,Ely,B,5|Fir,Ely,B,5", set()),
    ],
)
def test_a_total_is_known_by_its_label_its_gaps_or_its_figures(lines, totals):
    rows = [line.split(",") for line in lines.split("|")]
    columns = typed_columns(["Name", "Place", "Class", "Cost"], list(zip(*rows, strict=True)), "", "en")
    numbers = [[column.number(cell) for column, cell in zip(columns, row, strict=True)] for row in rows]
    assert total_rows(columns, rows, numbers) == totals


def test_a_record_after_an_empty_row_is_no_header_and_a_doubtful_header_is_told():
    top = "Item,Price\nPump,120\nValve,80\n\n"
    record, header = (
        read("a.csv", f"{top}{rest}\nScale,4500".encode()) for rest in ("Filter,on request", "Tool,Stock")
    )
    assert [each.text for each in record.blocks][-2:] == [
        "Item: Filter; Price: on request",
        "Item: Scale; Price: 4500",
    ]
    assert header.blocks[-1].text == "Tool: Scale; Stock: 4500"
    assert not record.warning and header.warning.endswith("above it): 5.")


@pytest.mark.any_model
def test_a_workbook_s_own_values_are_added_not_their_rounded_looks(owner):
    book = workbook([["Lot", "Tonnes"], ["A", 0.4], ["B", 0.4], ["C", 0.4]])
    for cell in book.active["B"]:
        cell.number_format = "0"
    table = owner.add(ContentFile(saved(book), name="lots.xlsx")).tables.get()
    assert Rows(table).run(Query(Action.SUM, 1)).value == Decimal("1.2")


PLACES = ["São Brás", "SAO BRAS", "Reno", "East Reno", "50%_off", ""]
NAME, PLACE, COST, DAY = range(4)


def drawn_rows(draw):
    return [
        [
            f"Lot {n}",
            draw.choice(PLACES),
            draw.choice([None, "ask", *(Decimal(draw.randint(-40, 90)) / 4 for _ in range(8))]),
            draw.choice([None, *(date(draw.choice([2024, 2025]), draw.randint(1, 3), 1) for _ in range(6))]),
        ]
        for n in range(60)
    ]


def drawn_condition(draw):
    column, negated = draw.choice([PLACE, COST, DAY]), draw.random() < 0.3
    if draw.random() < 0.1:
        return Condition(column, Comparison.EMPTY, (), negated)
    if column == PLACE:
        test = draw.choice([Comparison.EQUAL, Comparison.CONTAINS])
        return Condition(column, test, tuple(draw.sample(["reno", "sao bras", "off", "east"], 2)), negated)
    test = draw.choice([each for each in Comparison if each not in ("contains", "empty")])
    options = (
        [Decimal(n) / 4 for n in range(-20, 80)]
        if column == COST
        else [date(2024, 2, 1), date(2025, 1, 1), date(2025, 2, 9)]
    )
    return Condition(
        column, test, tuple(map(str, sorted(draw.sample(options, 2 if test == "between" else 1)))), negated
    )


def plain(text):
    return text.lower().translate(str.maketrans("ãá%_", "aa  ")).split()


def meets(row, condition):
    cell, test = row[condition.column], condition.test
    if test == "empty":
        return (cell in (None, "")) != condition.negated
    if condition.column == PLACE:
        wanted = map(plain, condition.values)
        found = any(
            each == plain(cell) if test == "equal" else set(each) <= set(plain(cell)) for each in wanted
        )
        return found != condition.negated
    if cell in (None, "ask"):
        return False
    values = list(map(Decimal if condition.column == COST else date.fromisoformat, condition.values))
    low, high = values[0], values[-1]
    tests = {"equal": cell == low, "over": cell > low, "under": cell < low, "at_least": cell >= low}
    return (tests | {"at_most": cell <= low, "between": low <= cell <= high})[test] != condition.negated


def computed(rows, action):
    costs = [row[COST] for row in rows if isinstance(row[COST], Decimal)]
    if action in ("list", "count"):
        return len(rows)
    ways = {"sum": sum, "least": min, "greatest": max, "average": lambda each: sum(each) / len(each)}
    return round(ways[action](costs), 8) if costs else None


@pytest.mark.any_model
def test_the_engine_agrees_with_plain_python(owner):
    draw = Random(17)
    rows = drawn_rows(draw)
    lines = [
        "Name,Place,Cost,Day",
        *(",".join("" if c is None else str(c) for c in row) for row in rows),
        "Total,,999,",
    ]
    engine = Rows(owner.add(ContentFile("\n".join(lines).encode(), name="lots.csv")).tables.get())
    for _ in range(200):
        action, conditions = (
            draw.choice(list(Action)),
            tuple(drawn_condition(draw) for _ in range(draw.randrange(3))),
        )
        group_by = None if action == "list" else draw.choice([None, None, PLACE, DAY])
        first = (
            draw.choice([None, 3]) if group_by is None and action in ("list", "least", "greatest") else None
        )
        column, period = (
            None if action in ("list", "count") else COST,
            Period.YEAR if group_by == DAY else None,
        )
        query = Query(
            action, column, conditions, group_by, period, first, from_end=bool(first) and action == "list"
        )
        result, met = (
            engine.run(Query.of(query.as_data())),
            [row for row in rows if all(meets(row, c) for c in conditions)],
        )

        assert (result.matching, result.value and round(result.value, 8)) == (
            len(met),
            computed(met, action),
        ), query
        used = [row for row in met if column is None or isinstance(row[COST], Decimal)]
        if group_by:
            groups = defaultdict(list)
            for row in (row for row in met if group_by == PLACE or row[DAY]):
                groups[str(plain(row[PLACE] if group_by == PLACE else str(row[DAY].year)))].append(row)
            found = {str(plain(each.name)): each.value and round(each.value, 8) for each in result.groups}
            assert found == {name: computed(own, action) for name, own in groups.items()}, query
        elif action in ("least", "greatest"):
            ranked = sorted(used, key=lambda row: row[COST], reverse=action == "greatest")
            used = [row for row in ranked if row[COST] in [each[COST] for each in ranked[: first or 1]]]
        elif first:
            used = used[-first:]
        assert [row.cells[NAME] for row in result.rows] == [
            row[NAME] for row in used
        ] and result.count == len(used), query
        if column and not conditions:
            assert result.unread[0].count == sum(row[COST] == "ask" for row in rows)


@pytest.mark.parametrize(
    "query",
    [
        Query(Action.SUM, 0),
        Query(Action.SUM, "1) OR 1=1 --"),
        Query(Action.SUM, -1),
        Query(Action.LIST, group_by=0),
        Query(first=10**9),
        Query(conditions=(Condition(1, Comparison.OVER, ("1e999",)),)),
        Query(conditions=(Condition(1, Comparison.OVER, ("NaN",)),)),
        Query(conditions=(Condition(1, Comparison.BETWEEN, ("1",)),)),
        Query(conditions=(Condition(0, Comparison.OVER, ("a",)),)),
        Query(conditions=(Condition(0, Comparison.CONTAINS, ("%",)),)),
    ],
)
def test_a_query_that_makes_no_sense_is_refused(query):
    with pytest.raises(BadQuery):
        query.check(typed_columns(["Name", "Cost"], [["a", "b"], ["1", "2"]], "", "en"))
