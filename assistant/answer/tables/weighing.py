"""Weighing a table's answer, or its lack, against what the reader would quote."""

from collections.abc import Sequence
from dataclasses import replace

from assistant.answer.tables.obstacles import obstacle_of
from assistant.answer.tables.plans import Plan
from assistant.answer.types.blocks import Quotation
from assistant.answer.types.reply import Gathered

_SURE_OF_PROSE = 0.8


def needs_the_reader(plan: Plan, computed: Gathered) -> bool:
    """Whether one row is looked up that is masked or disputed: the reader knows what to say of either."""
    rows = [row for each in computed.computed for row in each.rows]
    is_masked = not plan.view.masked.isdisjoint(plan.query.shown[:1])
    return plan.is_look_up and len(rows) == 1 and (rows[0].is_disputed or is_masked)


def weigh(plan: Plan, computed: Gathered | None, read: Gathered) -> Gathered:
    """`computed` is None if the plan could not be run, and has only an obstacle if it found nothing."""
    keys = [each for block in read.quoted for each in block.quotations if each.is_key]
    if computed and computed.computed:
        return read if _is_better_read(plan, computed, read, keys) else computed
    own = [each for each in keys if _is_row(each) and _is_beside(plan, each)]
    if own:
        stands = not _would_mislead(plan, computed, len(own))
    elif keys:
        stands = not (
            plan.view.is_data and all(_is_beside(plan, each) for each in keys) and not plan.is_look_up
        )
    else:  # the reader declines too, and the table can say why if it is the subject
        is_subject = (
            plan.view.is_data
            and (plan.place == 0 or plan.fit > 0)
            and bool(plan.names_table or plan.matches or plan.is_anchored)
        )
        stands = not (is_subject or plan.refines) or bool(
            read.filtered and read.filtered.total > read.filtered.shown
        )
    if stands or not (obstacle := computed.obstacle if computed else obstacle_of(plan)):
        return read
    nearest = [*(each.source.hit for each in keys), *read.nearest]
    if not plan.is_look_up:  # a few rows would pass for those that were asked for
        nearest = [hit for hit in nearest if hit.chunk.document_id != plan.view.table.document_id]
    # A language model is given no rows either: it would count the few that it sees.
    prose = [
        each
        for each in read.passages
        if not own and each.hit.chunk.document_id != plan.view.table.document_id
    ]
    prose = [each for each in prose if all(sentence.kind != "row" for sentence in each.hit.chunk.sentences)]
    return replace(
        read,
        passages=prose,
        quoted=[],
        confidence=read.confidence * (not keys),
        nearest=nearest,
        obstacle=obstacle,
    )


def _is_better_read(plan: Plan, computed: Gathered, read: Gathered, keys: Sequence[Quotation]) -> bool:
    if plan.place is None and not (plan.names_table or plan.has_whole_value or plan.refines):
        return True
    if keys and needs_the_reader(plan, computed):
        return True
    rows = [each.text for each in keys if _is_row(each)]
    if len(rows) < len(keys) / 2:
        is_elsewhere = not all(_is_beside(plan, each) for each in keys)
        is_named = bool(plan.query.conditions) or plan.names_table
        return not plan.view.is_data or (is_elsewhere and (read.confidence >= _SURE_OF_PROSE or not is_named))
    # A row that is quoted comes with the sentences around it, which may qualify it.
    found = [
        row.chunk.wording([row.sentence])[0] for each in computed.computed for row in each.rows if row.chunk
    ]
    return plan.is_look_up and not plan.view.is_data and len(found) == 1 and found == rows


def _is_row(quotation: Quotation) -> bool:
    hit = quotation.source.hit
    said = zip(hit.chunk.sentences, hit.sentence_texts, strict=True)
    return any(sentence.kind == "row" and text == quotation.text for sentence, text in said)


def _is_beside(plan: Plan, quotation: Quotation) -> bool:
    return quotation.source.hit.chunk.document_id == plan.view.table.document_id


def _would_mislead(plan: Plan, computed: Gathered | None, quoted: int) -> bool:
    """Whether quoted rows would pass for all that there are, or for rows about something else."""
    view, words, query = plan.view, plan.wording.words, plan.query
    # "How many days do I get?" reads as a count, and is answered by a row of a handbook's table.
    may_be_look_up = plan.is_look_up or not plan.is_whole
    if not view.is_data and (may_be_look_up or quoted >= view.table.row_count):
        return False
    if plan.masked or (view.masked and plan.unknown):
        return not plan.is_look_up
    if computed or any(words[n].is_name or words[n].has_digit for n in plan.unknown):
        return True
    meeting = view.rows.meeting(query.conditions)[: quoted + 1].count()
    return meeting > quoted or not meeting
