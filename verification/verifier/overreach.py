"""Ways of saying more than the evidence, which the entailment model lets through."""

import re
from itertools import pairwise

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
    r"|idea|goal|aims?|hop\w+|nao|ainda|futur\w+|proxim\w+|vai|vao|quer\w*|pode\w*|deve\w*|planos? (?:de|para|e)"
    r"|(?:planej|estud[aoe]\b|estuda[dm]|avali|previs|possiv|suge|analis|discut)\w*|ideia|\w+[aei]r(?:ao|ia))\b"
)
_WILL_BE = re.compile(r"\b(?:will be|será|serão|vai ser|vão ser) (\w+)")
_WAS = re.compile(r"\b(?:was|were|has been|have been|foi|foram) (\w+)")
_CLAUSE_END = re.compile(r"[,;:]| (?:and|but|which|because|e|mas|porque) ")
_CONJUNCTION = re.compile(r",? (?:and|or|e|ou) ")
_SEPARATOR = re.compile(rf"{_CONJUNCTION.pattern}|, ")
_LONGEST_ITEM = 3  # content words
_TERM_LENGTH = 5


def overreaches(finding: Finding, sources: Sources) -> bool:
    checks = (states_plan_as_fact, states_future_as_past, adds_to_list)
    return any(check(finding, sources) for check in checks)


def states_plan_as_fact(finding: Finding, sources: Sources) -> bool:
    """Whether the claim's words come from what the evidence only intends, and the claim drops the intention."""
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


def _items(text: str, language: str) -> list[set[str]]:
    parts = _SEPARATOR.split(text) if _CONJUNCTION.search(text) else []
    return [terms for part in parts if (terms := _terms(part, language))]


def _terms(text: str, language: str) -> set[str]:
    return {term[:_TERM_LENGTH] for term in stems(text, language)}
