"""A follow-up that refines the last query: "and only in Reno?"."""

from collections.abc import Sequence

from assistant.answer.evidence.scope import Scope
from assistant.answer.tables import grammar
from assistant.answer.tables.plans import Plan, plan
from assistant.answer.tables.views import View, views_of
from assistant.answer.tables.wording import Wording
from assistant.answer.types.reply import Turn
from retrieval.masks import MASK
from retrieval.tables.queries import Query
from retrieval.text.words import fold

_LONGEST_FRAGMENT = 3  # words that carry meaning


def leans_on_the_last(wording: Wording) -> bool:
    said = fold(wording.text)
    is_fragment = len(wording.content) <= _LONGEST_FRAGMENT
    return is_fragment or bool(grammar.CONTINUES.match(said) or grammar.REFERS_BACK.search(said))


def stored_query(scope: Scope, turns: Sequence[Turn]) -> tuple[View, Query] | None:
    """The query behind the last answer, if its table is still there for the viewer."""
    citations = turns[-1].answer.citations.all() if turns[-1].answer else []
    works = [each.computed for each in citations if each.computed]
    views = views_of(scope, [works[0]["table"]]) if len(works) == 1 else []
    return (views[0], Query.of(works[0]["query"])) if views and MASK not in str(works[0]) else None


def refined(wording: Wording, view: View, before: Query) -> Plan | None:
    """Returns None if the question stands by itself, or is about something else."""
    alone, said = plan(wording, view), fold(wording.text)
    refers, continues = bool(grammar.REFERS_BACK.search(said)), bool(grammar.CONTINUES.match(said))
    is_own = alone.query.action is not Query().action or alone.query.shown
    if is_own and not refers and (alone.names_table or (alone.query.conditions and not continues)):
        return None
    after = plan(wording, view, before)
    adds = after.query != before or not after.is_whole
    return after if adds and (after.is_whole or continues or refers) else None
