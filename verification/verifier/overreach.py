"""Ways of saying more than the evidence, which the entailment model lets through."""

import re
from itertools import pairwise

from retrieval.text.references import points_back
from retrieval.text.words import fold, stems
from verification.verifier.findings import Finding
from verification.verifier.passages import Sources
from verification.verifier.windows import premise, with_context

_INTENTION = (
    r"plan(?:s|ned|ning)? to|(?:is|are) planned|planning|intends? to|considering|propos(?:es|ed|ing)"
    r"|(?:hopes?|aims?) to|under (?:consideration|study|discussion)|thinking (?:of|about)|looking into"
    r"|(?:is|are) (?:evaluating|exploring)"
    r"|pretende\w*|planej(?:a|am|amos|ando)|cogita\w*|prop(?:os|oe|oem|useram)|sugeriu|sugeriram"
    r"|(?:estud|avali)(?:a|am|amos|ando) (?:\w+[aei]r|a possibilidade)|em (?:estudo|discussao)"
)
_INTENDS = re.compile(rf"\b(?:{_INTENTION})\b")
_NOT_YET = re.compile(
    rf"\b(?:{_INTENTION}|will|would|may|might|could|should|going to|not|no|yet|future|next|upcoming|wants?"
    r"|plans|plan (?:for|of)|plann\w+|(?:consider|propos|suggest|expect|possib|inten|discus|recomm?end)\w*"
    r"|idea|goal|aims?|hop\w+|nao|ainda|futur\w+|proxim\w+|vai|vao|quer\w*|pode\w*|deve\w*"
    r"|planos? (?:de|para|e)"
    r"|(?:planej|estud[aoe]\b|estuda[dm]|avali|previs|possiv|suge|analis|discut)\w*|ideia|\w+[aei]r(?:ao|ia))\b"
)
_WILL_BE = re.compile(r"\b(?:will be|será|serão|vai ser|vão ser) (\w+)")
_WAS = re.compile(r"\b(?:was|were|has been|have been|foi|foram) (\w+)")
_PENDING = re.compile(
    r"\b(?:will|going to|(?:agreed|chose|decided|voted|promised|due|expected|scheduled) to|scheduled for"
    r"|(?:vai|vão|vamos|decid\w+|combin\w+|resolve\w+|promete\w+) \w+[aeio]r|\w+[aei]r(?:á|ão|emos)"
    r"|(?:previst|agendad|marcad)[oa]s? para)\b"
)
# Matches a coming change, as opposed to a rule written in the future tense ("you will be refunded").
_CHANGE = re.compile(
    r"going to|vamos |(?:will|to) (?:move|become|rise|increase|drop|fall|change|switch|go (?:up|down))\b"
    r"|\b(?:passar|mudar|subir|aumentar|cair|baixar|virar)"
)
_PAST = re.compile(
    r"\b(?:was|were|did|been|built|bought|sold|made|paid|sent|took|gave|began|went|got|held|left"
    r"|\w{3,}ed|foi|foram|fez|teve|\w{2,}(?:ou|aram|eram|iram|iu)|\w{3,}eu)\b"
)
_PRESENT_PASSIVE = re.compile(r"\b(?:is|are|be|gets?) (?:\w+ly )?\w+")
_NAME = r"[A-ZÀ-Ý]\w+(?: [A-ZÀ-Ý]\w+){0,3}"
_ACTION = re.compile(
    rf"(?=\b({_NAME}) (?:(?:is|was|has|had|been|will|be|é|foi|será) ){{0,3}}([a-zà-ÿ]{{4,}})"
    rf"( by| por| pel[oa])? (?:(?:the|to|[oa]) )?({_NAME}))"
)
_CLAUSE_END = re.compile(r"[,;:]| (?:and|but|which|because|e|mas|porque) ")
_CONJUNCTION = re.compile(r",? (?:and|or|e|ou) ")
_SEPARATOR = re.compile(rf"{_CONJUNCTION.pattern}|, ")
_LONGEST_ITEM = 3  # content words
_LONGEST_VERB = 10  # characters
_TERM_LENGTH = 5


def overreaches(finding: Finding, sources: Sources) -> bool:
    checks = (states_plan_as_fact, states_future_as_past, adds_to_list)
    return any(check(finding, sources) for check in checks)


def may_overreach(finding: Finding, sources: Sources) -> bool:
    """Runs the broader checks of strict mode, which fail some true claims too."""
    checks = (pads_a_sentence, states_pending_as_done, lengthens_a_list, swaps_names, swaps_subject)
    return any(check(finding, sources) for check in checks)


def states_plan_as_fact(finding: Finding, sources: Sources) -> bool:
    """Whether the claim has the words of what the evidence only intends, without the intention."""
    claim, best = finding.claim, sources.passages[finding.window.best[0]]
    reading = fold(best.reading)
    intention = _INTENDS.search(reading)
    if intention is None or _NOT_YET.search(fold(claim.statement)):
        return False
    after = _CLAUSE_END.split(reading[intention.end() :])[0]
    if best.language != claim.language:  # no words to compare, so only a sentence that says nothing else
        return not _CLAUSE_END.search(reading)
    intended = _terms(after, best.language) or _terms(reading[: intention.start()], best.language)
    others = [sources.passages[number] for number in finding.window.whole[1:]]
    taken = intended & _terms(claim.statement, claim.language)
    confirmed = any(
        taken <= _terms(other.reading, other.language) and not _INTENDS.search(fold(other.reading))
        for other in others
    )
    return len(taken) >= min(2, len(intended)) > 0 and not confirmed


def states_future_as_past(finding: Finding, sources: Sources) -> bool:
    """Whether what "will be done" in the evidence "was done" in the claim."""
    evidence = premise(finding.window.whole, sources)
    pending = set(_WILL_BE.findall(evidence)) - set(_WAS.findall(evidence))
    return not pending.isdisjoint(_WAS.findall(finding.claim.statement))


def states_pending_as_done(finding: Finding, sources: Sources) -> bool:
    """Whether the evidence says that something is to come, and the claim tells it as past or as in force."""
    claim, best = finding.claim, sources.passages[finding.window.best[0]]
    statement, reading = claim.statement.lower(), best.reading.lower()
    pending = _PENDING.search(reading)
    if pending is None or _PENDING.search(statement) or _INTENDS.search(fold(statement)):
        return False
    said, claimed = _past_forms(_PENDING.sub("", reading)), _past_forms(statement)
    if best.language != claim.language:
        return bool(claimed) and not said
    to_come = _terms(_CLAUSE_END.split(reading[pending.start() :])[0], best.language)
    as_done = claimed - said or _CHANGE.search(reading, pending.start(), pending.end() + _LONGEST_VERB)
    return bool(as_done) and not to_come.isdisjoint(_terms(statement, claim.language))


def adds_to_list(finding: Finding, sources: Sources) -> bool:
    """Whether the claim is a sentence of the evidence with one more item in its list."""
    claim, best = finding.claim, sources.passages[finding.window.best[0]]
    items, listed = _items(claim.statement, claim.language), _items(best.reading, best.language)
    if best.language != claim.language or len(listed) < 2 or len(items) != len(listed) + 1:
        return False
    known = _about_the_same(finding, sources)
    added = [item for item in items[1:] if not item & known]
    rest = _terms(claim.statement, claim.language).difference(known, *added)
    repeats_all = all(any(item & own for own in items) for item in listed)
    return repeats_all and len(added) == 1 and len(added[0]) <= _LONGEST_ITEM and len(rest) <= 1


def lengthens_a_list(finding: Finding, sources: Sources) -> bool:
    """Whether the claim, in any wording, has more items than the evidence's list, and one that is new."""
    claim, best = finding.claim, sources.passages[finding.window.best[0]]
    items, listed = _items(claim.statement, claim.language), _items(best.reading, best.language)
    if best.language != claim.language or not 2 <= len(listed) < len(items):
        return False
    known = _terms(premise(finding.window.whole, sources), claim.language)
    return any(len(item) <= _LONGEST_ITEM and item.isdisjoint(known) for item in items[1:])


def swaps_names(finding: Finding, sources: Sources) -> bool:
    """Whether one name does to another what the evidence has the other doing, in either voice."""
    claim = finding.claim
    said = _actions(premise(finding.window.whole, sources), claim.language)
    claimed = _actions(claim.statement, claim.language) - said
    return any((target, verb, doer) in said for doer, verb, target in claimed)


def swaps_subject(finding: Finding, sources: Sources) -> bool:
    """Whether the claim ends as one sentence of the evidence does, with another subject."""
    language, window = finding.claim.language, finding.window
    claimed = stems(finding.claim.statement, language)
    for number in window.needed:
        if points_back(sources.passages[number].reading):
            continue
        own, theirs, shared = _before_shared_ending(
            claimed, stems(sources.passages[number].reading, language)
        )
        read = set(stems(premise([number], sources), language))
        replaced = (
            0 < len(own) <= _LONGEST_ITEM and theirs and read.isdisjoint(own) and theirs.isdisjoint(claimed)
        )
        others = [sources.passages[n].terms for n in window.candidates if n != number]
        # One new word may be a synonym, unless the sources use it for something else.
        if replaced and (len(own) > 1 or any(own <= terms for terms in others)):
            return not any(own | shared <= terms for terms in others)
    return False


def pads_a_sentence(finding: Finding, sources: Sources) -> bool:
    """Whether the claim has all the words of a source's sentence, and a phrase that no source has."""
    claim, best = finding.claim, sources.passages[finding.window.best[0]]
    terms = [term[:_TERM_LENGTH] for term in stems(finding.literals.statement, claim.language)]
    if best.language != claim.language or not _terms(best.reading, best.language) <= set(terms):
        return False
    known = {term[:_TERM_LENGTH] for term in sources.postings}
    return any(known.isdisjoint(pair) for pair in pairwise(terms))


def _about_the_same(finding: Finding, sources: Sources) -> set[str]:
    """The words of the evidence, less its sentences that name something else than the claim does."""
    language = finding.claim.language
    closest = premise(finding.window.best, sources)
    known = _terms(closest, language)
    named = known | _terms(finding.claim.statement, language)
    for number in with_context(finding.window.whole, sources):
        reading = sources.passages[number].reading
        if _terms(" ".join(filter(str.istitle, reading.split()[1:])), language) <= named:
            known |= _terms(reading, language)
    return known


def _before_shared_ending(claimed: list[str], said: list[str]) -> tuple[set[str], set[str], set[str]]:
    """What each has before the longest ending of `said` that `claimed` repeats, and that ending."""
    for cut in range(len(said) - 1):
        ending = said[cut:]
        for at in range(len(claimed)):
            if claimed[at : at + len(ending)] == ending:
                return set(claimed[:at]), set(said[:cut]), set(ending)
    return set(), set(), set()


def _actions(text: str, language: str) -> set[tuple[str, str, str]]:
    """Returns (doer, verb, target) for each action between two names."""
    actions = set()
    for first, verb, passive, second in _ACTION.findall(text):
        doer, target = (second, first) if passive else (first, second)
        actions.add((doer, "".join(_terms(verb, language)), target))
    return actions


def _past_forms(text: str) -> set[str]:
    return set(_PAST.findall(_PRESENT_PASSIVE.sub("", text)))


def _items(text: str, language: str) -> list[set[str]]:
    parts = _SEPARATOR.split(text) if _CONJUNCTION.search(text) else []
    return [terms for part in parts if (terms := _terms(part, language))]


def _terms(text: str, language: str) -> set[str]:
    return {term[:_TERM_LENGTH] for term in stems(text, language)}
