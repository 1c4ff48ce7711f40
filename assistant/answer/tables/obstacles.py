"""Saying why a table gives no answer, so that the asker can ask again."""

from collections.abc import Sequence

from assistant.answer.tables.plain_words import Teller
from assistant.answer.tables.plans import Plan
from assistant.answer.tables.views import View

_COLUMNS_NAMED = 20


def obstacle_of(plan: Plan) -> str:
    view, teller = plan.view, Teller(plan.view, plan.wording.language)
    if plan.masked:
        return teller.say("masked", table=view.title, columns=", ".join(view.names[n] for n in plan.masked))
    if plan.unclear is not None:
        columns = teller.say("or").join(view.names[n] for n in plan.unclear[:_COLUMNS_NAMED])
        return teller.say("which_column" if columns else "which_year", table=view.title, columns=columns)
    words = ", ".join(dict.fromkeys(f"“{plan.wording.words[n].text}”" for n in plan.unknown))
    said = teller.say("unknown", table=view.title, words=words, columns=_columns(view))
    return words and " ".join([said, *[teller.say("some_masked")] * bool(view.masked)])


def doubt_about(plan: Plan) -> str:
    teller = Teller(plan.view, plan.wording.language)
    return teller.say("doubt", table=plan.view.title, columns=_columns(plan.view))


def _columns(view: View) -> str:
    names = [view.names[n] for n in view.filled]
    return ", ".join(names[:_COLUMNS_NAMED] + ["…"] * (len(names) > _COLUMNS_NAMED))


def no_result(plan: Plan) -> str:
    view, query, teller = plan.view, plan.query, Teller(plan.view, plan.wording.language)
    if query.column is not None and view.rows.meeting(query.conditions).exists():
        return teller.say("no_figures", table=view.title, column=view.names[query.column])
    return teller.say("no_row", table=view.title, conditions=teller.conditions(query))


def several_tables(plans: Sequence[Plan]) -> str:
    teller = Teller(plans[0].view, plans[0].wording.language)
    return teller.say("which_table", tables=teller.say("or").join(f"“{each.view.title}”" for each in plans))
