"""Answering from a table where one is asked about, and from the passages otherwise."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from assistant.answer.evidence.scope import Scope, within_named_files
from assistant.answer.reader.editions import replaces
from assistant.answer.tables import follow_ups, grammar
from assistant.answer.tables.candidates import candidates, has_tables, siblings, tables_found
from assistant.answer.tables.obstacles import doubt_about, no_result, several_tables
from assistant.answer.tables.plans import SURE, Plan, plan
from assistant.answer.tables.proposals import proposed
from assistant.answer.tables.results import as_computed, simplest
from assistant.answer.tables.views import View
from assistant.answer.tables.weighing import needs_the_reader, weigh
from assistant.answer.tables.wording import Wording, read_wording
from assistant.answer.types.reply import Gathered, Turn
from retrieval.tables.queries import Query
from retrieval.text.courtesies import without_courtesies
from retrieval.text.language import detect_language
from tenancy import days

_MOST_WORDS = 60
_EARLIER_QUESTIONS = 3
_MOST_TABLES = 3
_AS_FIT = 0.15
_PER_PLACE = 0.05  # what a table loses for each passage that the search put before it


def from_tables_or(
    read_passages: Callable[[], Gathered], scope: Scope, question: str, turns: Sequence[Turn]
) -> tuple[Gathered, bool]:
    """Returns what answers, and whether it refines the last query."""
    if not has_tables(scope) or not (plans := plans_for(scope, question, turns)):
        return read_passages(), False
    if not plans[0].is_whole or (len(plans) == 1 and plans[0].confidence < SURE):
        plans = [proposed(plans[0])]
    best = plans[0]
    computed = computed_by(scope, question, plans) if best.can_run else None
    if computed and computed.computed and best.is_doubtful:
        computed = replace(computed, computed=[], confidence=0, obstacle=doubt_about(best))
    if computed and computed.computed and _is_plain(best) and not needs_the_reader(best, computed):
        return computed, best.refines
    read = read_passages()
    chosen = weigh(best, computed, read)
    return chosen, best.refines and chosen is not read


def _wording(question: str) -> Wording | None:
    text = without_courtesies(question)
    if len(text.split()) > _MOST_WORDS:
        return None
    return read_wording(text, detect_language(text), days.today())


def plans_for(scope: Scope, question: str, turns: Sequence[Turn], depth: int = 0) -> list[Plan]:
    """Returns the plan that fits best, or several alike for tables that only their titles tell apart."""
    scope, text = within_named_files(replace(scope, said_before=""), question)
    if not (wording := _wording(text)) or not wording.content:
        return []
    last = _last_query(scope, turns, depth) if turns and follow_ups.leans_on_the_last(wording) else None
    after = follow_ups.refined(wording, *last) if last else None
    if after and (after.is_whole or wording.says(grammar.AMONG_THEM)):
        return [after]
    found = tables_found(scope, scope.glance(wording.text))
    plans = [plan(wording, view) for view in candidates(scope, wording, found)]
    plans = [replace(each, place=found.get(each.view.table.pk)) for each in plans]
    plans.sort(key=lambda each: _PER_PLACE * min(6 if each.place is None else each.place, 6) - each.fit)
    if after and not (plans and plans[0].is_whole and (plans[0].names_table or plans[0].has_whole_value)):
        return [after]
    twins = [each for each in plans[1:] if _is_twin(each, plans[0])]
    alike = [*plans[:1], *twins, *siblings(scope, plans[0], twins)] if plans else []
    return [
        each for each in alike if not any(replaces(other.view.opening, each.view.opening) for other in alike)
    ]


def _last_query(scope: Scope, turns: Sequence[Turn], depth: int) -> tuple[View, Query] | None:
    if turns[-1].answer:
        return follow_ups.stored_query(scope, turns)
    # A client's history is only text, so its last question is read again.
    asked = [n for n, turn in enumerate(turns) if turn.role == "user"]
    if not asked or depth >= _EARLIER_QUESTIONS:
        return None
    plans = plans_for(scope, turns[asked[-1]].text, turns[: asked[-1]], depth + 1)
    is_computed = len(plans) == 1 and plans[0].can_run
    return (plans[0].view, plans[0].query) if is_computed else None


def _is_twin(other: Plan, best: Plan) -> bool:
    """Whether it answers as well from the same columns, as another month's sheet does."""
    names = [[each.view.names[n] for n in each.query.computed_from] for each in (other, best)]
    return best.is_whole and other.is_whole and other.fit >= best.fit - _AS_FIT and names[0] == names[1]


def _is_plain(plan: Plan) -> bool:
    """Whether the table is so plainly meant that the passages need not be read."""
    return plan.refines or (plan.place == 0 and plan.view.is_data and plan.confidence >= SURE)


def computed_by(scope: Scope, question: str, plans: Sequence[Plan]) -> Gathered:
    best, results = plans[0], []
    language = best.wording.language
    for each in plans:
        result = each.view.rows.run(each.query)
        if (plainer := simplest(each.query, result, each.view)) != each.query:
            each, result = replace(each, query=plainer), each.view.rows.run(plainer)
        results += [(each, result)] if result.count else []
    if len(results) > _MOST_TABLES:
        return Gathered(question, language, [], 0, obstacle=several_tables([each for each, _ in results]))
    if computed := list(filter(None, (as_computed(scope, *each) for each in results))):
        return Gathered(question, language, [], best.confidence, computed=computed)
    return Gathered(question, language, [], 0, obstacle=no_result(best))
