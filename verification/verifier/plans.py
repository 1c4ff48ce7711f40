"""A plan or a coming change told as fact, which the checker still lets through."""

import re

from retrieval.text.words import fold, stems
from verification.verifier.claims import Claim
from verification.verifier.sources import Sources
from verification.verifier.windows import Window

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
    r"|plans|plan (?:for|of|is|was)|plann\w+"
    r"|(?:consider|propos|suggest|expect|possib|inten|discus|recomm?end)\w*"
    r"|idea|goal|aims?|hop\w+|nao|ainda|futur\w+|proxim\w+|vai|vao|quer\w*|pode\w*|deve\w*"
    r"|planos? (?:de|para|e)"
    r"|(?:planej|estud[aoe]\b|estuda[dm]|avali|previs|possiv|suge|analis|discut)\w*|ideia|\w+[aei]r(?:ao|ia))\b"
)
# A coming change, as opposed to a rule written in the future tense ("you will be refunded").
_WILL_CHANGE = re.compile(
    r"\b(?:(?:will|going to) (?:rise|increase|drop|fall|change|go (?:up|down))"
    r"|(?:vai|vao) (?:passar|mudar|subir|aumentar|cair|baixar)|(?:passar|mudar|subir|aumentar|cair)a)\b"
)
_CLAUSE_END = re.compile(r"[,;:]| (?:and|but|which|because|e|mas|porque) ")
_TERM_LENGTH = 5


def tells_plan_as_fact(claim: Claim, window: Window, sources: Sources) -> bool:
    """Whether the claim has the words of what the evidence only intends, without the intention."""
    best = sources.passages[window.best]
    reading = fold(best.reading)
    intention = _INTENDS.search(reading) or _WILL_CHANGE.search(reading)
    if intention is None or claim.is_reply or _NOT_YET.search(fold(claim.statement)):
        return False
    after = _CLAUSE_END.split(reading[intention.end() :])[0]
    if best.language != claim.language:  # no words to compare, so only a sentence that says nothing else
        return not _CLAUSE_END.search(reading)
    intended = _terms(after, best.language) or _terms(reading[: intention.start()], best.language)
    others = [sources.passages[number] for number in window.whole[1:]]
    taken = intended & _terms(claim.statement, claim.language)
    confirmed = any(
        taken <= _terms(other.reading, other.language) and not _INTENDS.search(fold(other.reading))
        for other in others
    )
    return len(taken) >= min(2, len(intended)) > 0 and not confirmed


def _terms(text: str, language: str) -> set[str]:
    return {term[:_TERM_LENGTH] for term in stems(text, language)}
