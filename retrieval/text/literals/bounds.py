"""Whether a figure is a minimum, a maximum or an estimate."""

import re

from retrieval.text.literals.values import Bound
from retrieval.text.negation import NEGATOR

_FILLER = r"(?:[a-z-]+:? ){0,6}?"
_BEFORE = {
    Bound.ABOUT: r"about|around|approximately|approx\.|roughly|nearly|almost|cerca de|aproximadamente|quase"
    r"|em torno de|por volta de|perto de",
    Bound.AT_LEAST: r"at least|start(?:s|ing)? (?:at|from)|pelo menos|ao menos|a partir de",
    Bound.AT_MOST: r"at most|up to|within|capped at|limited to|ate|dentro de|limitad[oa]s? a",
    Bound.OVER: r"(?:more|greater|higher|longer|older|later|larger|heavier) than|over|above|exceed(?:s|ing)?"
    r"|mais (?:de|que|do que)|acima de|superior(?:es)? a|maior(?:es)? (?:de|que)|exceder|ultrapass\w+"
    r"|passar de",
    Bound.UNDER: r"(?:less|fewer|lower|shorter|younger|earlier|smaller) than|under|below"
    r"|menos (?:de|que|do que)|abaixo de|inferior(?:es)? a|menor(?:es)? (?:de|que)",
}
_PHRASES = [(bound, re.compile(rf"\b(?:{phrases}) $")) for bound, phrases in _BEFORE.items()] + [
    (Bound.AT_LEAST, re.compile(rf"\b(?:minimum|minim[oa]s?|piso)[:,]? {_FILLER}$")),
    (Bound.AT_MOST, re.compile(rf"\b(?:maximum|maxim[oa]s?|teto)[:,]? {_FILLER}$")),
]
_AFTER = [
    (
        Bound.AT_LEAST,
        re.compile(r"\+|(?: \w+)?,? (?:or (?:more|over|above|older)|ou mais|minimum\b(?! of)|no minimo)"),
    ),
    (
        Bound.AT_MOST,
        re.compile(r"(?: \w+)?,? (?:or (?:less|fewer|under)|ou menos|maximum\b(?! of)|at most|no maximo)"),
    ),
]
_NEGATED = {
    language: re.compile(rf"(?:{negator}|\b(?:sem|proibido|vedado)) (?:[a-z]+ ){{0,4}}$")
    for language, negator in NEGATOR.items()
}
_OPPOSITE = {Bound.OVER: Bound.AT_MOST, Bound.UNDER: Bound.AT_LEAST}


def read_bound(before: str, after: str, language: str) -> Bound:
    """Reads the bound from the folded words around a figure."""
    for bound, pattern in _PHRASES:
        if found := pattern.search(before):
            is_negated = _NEGATED[language].search(before[: found.start()])
            return _OPPOSITE.get(bound, bound) if is_negated else bound
    return next((bound for bound, pattern in _AFTER if pattern.match(after)), Bound.EXACT)
