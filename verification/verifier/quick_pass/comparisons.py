"""Comparisons that a claim makes between figures of the evidence, or with the asker's own."""

from dataclasses import replace

from retrieval.text.literals import Kind, comparable
from retrieval.text.words import fold, words
from verification.verifier import arithmetic
from verification.verifier.arithmetic import Mention
from verification.verifier.asker import falls_short
from verification.verifier.quick_pass.check import Check, Veto
from verification.verifier.rankings import ranked, ranking, ranks


def compare(check: Check) -> None:
    """Orders the figures that a comparison is about, which a model does poorly."""
    asked = [each for each in check.claim.literals if each.start < check.claim.reply_at]
    given = [
        *check.claim.told * check.rests_on_asker,
        *(each for each in asked if each.kind is not Kind.NAME),
    ]
    said = check.mentions(dict.fromkeys([*check.window.needed, *check.holders]))
    if given:
        said = [each for each in said if any(comparable(each.literal, own) for own in given)]
        if (
            check.claim.is_yes_or_no
            and said
            and falls_short(check.claim.statement, given[0], said[0].literal)
        ):
            check.denial_follows = words(check.claim.statement)[-1] not in ("yes", "sim")
            check.vetoes += [Veto(None, said[0].passage)] * (not check.denial_follows)
    elif not arithmetic.COMPARES.search(fold(check.claim.statement)) or _repeats_comparison(check):
        return
    elif ranks(check.claim) and (columns := check.figure_columns):
        # With two figures to an item, either may be the one meant.
        leaders = {ranked(check.claim, each)[0].passage for each in columns}
        if len(leaders) == 1 and (
            found := ranking(check.claim, ranked(check.claim, columns[0]), check.sources)
        ):
            check.note(found)
        return
    if ordered := arithmetic.in_order([*map(Mention, given), *said]):
        is_own = check.rests_on_asker and given and not check.claim.is_reply
        check.computations.append(replace(ordered, meaning=f"You have {given[0].text}." if is_own else ""))


def _repeats_comparison(check: Check) -> bool:
    return any(
        arithmetic.COMPARES.search(fold(check.sources.passages[n].reading)) for n in check.window.needed
    )
