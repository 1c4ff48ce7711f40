"""The chance that a query is what its question asks, from how it was arrived at. The weights are fitted."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from assistant.answer.tables.accounting import Accounts
from assistant.answer.tables.choices import measures
from assistant.answer.tables.grammar import Cue
from assistant.answer.tables.links import ALIKE, RELATED
from assistant.answer.tables.matches import has_prose
from assistant.answer.tables.reading import Reading
from inference import fitted
from retrieval.tables.queries import Action, Comparison, Query

SHIPPED = Path(__file__).with_name("queries.json")
Signals = Mapping[str, float]


@dataclass(frozen=True)
class Weights:
    bias: float
    weights: Mapping[str, float]
    least: float  # below this chance, the result is not shown

    def chance(self, signals: Signals) -> float:
        logit = self.bias + sum(weight * signals.get(name, 0) for name, weight in self.weights.items())
        return 1 / (1 + math.exp(-logit))


def signals_of(reading: Reading, query: Query, accounts: Accounts) -> Signals:
    links, wording = reading.links, reading.links.wording
    matches = [each for each in reading.matches if not each.is_everywhere]
    lists = query.action is Action.LIST
    used = [
        *query.computed_from,
        *query.shown[: 2 * (lists or query.seeks_extreme)],
    ]
    plain = [n for n in reading.free if n not in wording.cued and links.to_table[n] < RELATED]
    unused = [n for n in plain if not any(links.strength(n, column) >= ALIKE for column in used)]
    figures = [n for n in query.computed_from if n in measures(links)]
    naming = [max((links.strength(place, n) for place in plain), default=0) for n in figures]
    of_others = [n for n in unused if any(links.strength(n, column) >= ALIKE for column in measures(links))]
    asked = max((links.strength(place, n) for place in reading.free for n in query.shown[:1]), default=0)
    picked = links.view.rows.meeting(query.conditions)[:2].count() if query.action is Action.COUNT else 0
    return {
        "lists": lists,
        "counts": query.action is Action.COUNT,
        "counts_values": query.action is Action.COUNT and query.column is not None,
        "groups": query.group_by is not None,
        "no_condition": not query.conditions,
        "several_conditions": len(query.conditions) > 1,
        "denies": any(each.negated or each.test is Comparison.EMPTY for each in query.conditions),
        "asks_no_column": lists and not query.shown,
        "asked_column_unnamed": lists and bool(query.shown) and asked < ALIKE,
        "count_of_one": query.action is Action.COUNT and picked == 1,
        "count_beside_amounts": query.action is Action.COUNT and bool(of_others or reading.cues(Cue.SUM)),
        "close_columns": 1 - min([1, *links.leads]),
        "close_values": 1 - min([1, *(each.lead for each in matches)]),
        "figure_unnamed": (1 - min(naming, default=1)) * (len(measures(links)) > 1),
        "many_figures": math.log(len(measures(links))) if figures else 0,
        "guessed_value": any(each.is_guess for each in matches),
        "soft_value": any(each.is_soft for each in matches),
        "value_in_prose": any(
            has_prose(links, each.condition.column) and not each.is_whole for each in matches
        ),
        "value_in_longer_cells": any(each.also for each in matches),
        "doubtful_words": min(len(accounts.doubtful), 2),
        "unused_figure_named": bool(of_others),
        "unused_columns_named": min(
            sum(links.strength(n) >= ALIKE and not wording.is_idle(n) for n in unused), 2
        ),
        "unused_words": math.log1p(len(unused)),
    }


def fitted_weights() -> Weights:
    return fitted.load(SHIPPED, _read, "fit_queries")


def _read(path: Path) -> tuple[fitted.Models, Weights]:
    content = json.loads(path.read_text("utf-8"))
    return content["models"], Weights(content["bias"], content["weights"], content["least"])
