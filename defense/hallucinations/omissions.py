"""OMISSION: an exception, a condition or a warning that the evidence attaches to a fact."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import takewhile

import inference
from defense.hallucinations.answer import Line, Reading, is_quotation, share_in, terms_of
from defense.hallucinations.kinds import Hallucination, Pattern, Place
from retrieval.text.references import POINTER
from retrieval.text.words import fold
from verification.verifier import CheckedClaim, Verdict
from verification.verifier.layout import Role
from verification.verifier.markup import plain

# All of these read folded text.
_CONDITION = re.compile(
    r"\b(?:unless|except(?: for)?|excluding|provided(?: that|(?= (?:the|you|they|it|an?)\b))|as long as"
    r"|on condition that|subject to|only (?:if|when|with|after|for|on)|but (?:only|not)|(?<!even )(?<!as )if"
    r"|apart from|aside from|other than|save for|barring|so long as|assuming"
    r"|(?:contingent|conditional) (?:up)?on"
    r"|in the event (?:of|that)|(?<!at )once(?= (?:you|the|they|it|your|their)\b)|(?<!when )not until"
    r"|a excecao d\w+|ressalvad[oa]s?|com a condicao de|na hipotese de|assim que"
    r"|(?<=, )(?:menos|fora|tirando)"
    r"|with the exception of|exceto|salvo|a menos que|a nao ser que|desde que|contanto que|mediante"
    r"|com excecao d\w+|excluindo|(?:somente|apenas|so) (?:se|quando|com|apos"
    r"|para)|mas (?:so|apenas|somente|nao)"
    r"|(?:sujeit|condicionad)[oa]s? a|(?<!neste )(?<!nesse )(?<!no )(?<!o )"
    r"(?<!em )(?<!um )caso(?! contrario| de)"
    r"|(?:^|(?<=, ))se|(?<![-\w])se(?= (?:[oa]s?|um|uma|voce|houver|for|forem|estiver|tiver)\b))\b"
    r"(?P<clause>(?:[^,;.()]|[.,](?=\d)){3,300})"
)
_WHEN = re.compile(r"\b(?:when(?:ever)?|quando|sempre que) (?P<clause>(?:[^,;.()]|[.,](?=\d)){3,300})")
_ONLY_SOME = re.compile(
    r"^(?:only|somente|apenas|so) (?:\w+ ){1,3}(?:with|who|that|on|in|com|que|em) (?P<clause>[^,;]{3,200}?)"
    r" (?:can|may|are|is|get|receive|qualify|podem?|tem|recebem?|sao)\b"
)
# A threshold narrows whom or what the rule is for: "on orders above $80", "com mais de um ano".
_THRESHOLD = re.compile(
    r"\b(?:(?:on|for|para|em|n[oa]s) (?:[a-z]+ ){1,2}(?:of |de |com |with )?|(?:with|aged|com) )"
    r"(?P<clause>(?:above|over|under|below|(?:more|less|fewer) than|at least|(?:acima|abaixo|mais|menos"
    r"|maiores|menores|a partir) de|pelo menos|no minimo) \S{1,20}(?: [a-z]+)?)"
)
_WHO = re.compile(
    r"^(?:\w+ ){1,3}(?:who|que) (?P<clause>[^,;]{3,200}?)"
    r" (?:can|may|get|receive|qualify|are (?:entitled|eligible)|podem?|tem direito|recebem?)\b"
)
_PROHIBITION = re.compile(
    r"^\W*(?:do not|don.t|never|avoid|nunca|evite|nao (?:[oa]s? )?(?!pode|deve|existe|houve)\w+[ae])\b"
    r"|\b(?:(?:is|are) (?:not |non-)\w+[ai]ble|(?:cannot|may not) be|nao (?:e"
    r"|sao) \w+ve(?:l|is)|nao podem? ser|contraindica\w+)\b"
    r"|^(?:\w+ ){0,6}(?:(?:must|should) (?:not|never)|nao devem?)\b"
)
_IT = re.compile(r"\b(?:it|them|l[oa]s?|[dn]?el[ae]s?)\b|^nao [oa]s? ")
_NOT_A_CONDITION = re.compile(
    r"\b(?:ask|check|see|know|wonder|sure|determine|verif|confir|pergunt|saber)\w* $"
)
_COURTESY = re.compile(
    r"\b(?:questions?|doubts?|duvidas?|necessary|needed|possible|necessario|possivel|any)\W*$"
)
_WARNING = re.compile(
    r"^\W*(?:(?:warning|caution|danger|important|exception|atencao|cuidado"
    r"|perigo|importante|excecao|ressalva)"
    r"\W{0,3}[:!]|(?:the (?:only )?exceptions?|a (?:unica )?excecao"
    r"|as excecoes|except|exceto|unless|salvo)\b)"
)
_EXCLUSION = re.compile(
    r"\b(?:(?:does|do|will) ?n.?t (?:apply|cover|include|extend)|(?:is|are) (?:excluded|exempt|an exception)"
    r"|(?:is|are) not (?:covered|eligible|included|entitled)|(?:applies|apply"
    r"|valid) only|only (?:applies|apply)"
    r"|nao (?:se aplicam?|valem?|cobrem?|inclu(?:i|em)|abrangem?|tem direito)|(?:so"
    r"|somente|apenas) (?:vale|se aplica)"
    r"|(?:vale|aplica|valid[oa]) (?:so|somente|apenas)|(?:estao|ficam?|sao) (?:excluid|isent|de fora))"
)
# Matches wording that takes back a right that was just given.
_FORFEIT = re.compile(
    r"\b(?:void(?:ed|s)?|forfeit\w*|lapses?|(?:is|are) (?:lost|cancelled|withdrawn|revoked)|loses?|no longer"
    r"|perdem?|deixam? de|caducam?|(?:e|sao|sera|fica) (?:cancelad|anulad|suspens|revogad)\w+)\b"
)
_PREREQUISITE = re.compile(
    r"\b(?:needs?|requires?|required|must|precisam?|preciso|necessari[oa]|exigem?|dependem?)\b[^.]{0,80}"
    r"\b(?:(?:first|antes|primeiro)(?=\W*$)|beforehand|prior|previ[oa])\b"
)
_CONTRAST = re.compile(
    r"^\W*(?:however|but|nevertheless|note(?: that|:)|please note|porem|contudo"
    r"|no entanto|entretanto|todavia|mas"
    r"|obs(?:ervacao)?\W)|^[^,]{2,40}, (?:however|porem|contudo|no entanto),"
)
_RULE = re.compile(
    r"\b(?:must|may|cannot|can|only|not|never|needs?|requires?|required|pays?"
    r"|if|unless|devem?|podem?|precisam?"
    r"|so|somente|apenas|nao|nunca|exigem?|pagam?|caso)\b"
)
_HISTORY = re.compile(r"\b(?:was|were|had|did|could|foi|foram|era|eram|[a-z]{3,}(?:ou|iu|aram|eram|iram))\b")
_SAME_SUBJECT = re.compile(rf"\W*(?:{POINTER}|you|tal)\b")
_QUALIFIES = re.compile(
    r"\b(?:unless|except|excluding|provided|as long as|only|if|when|once|but"
    r"|however|not|never|without|warning"
    r"|subject to|other than|apart from|after|exceto|salvo|menos|desde que|mediante|somente|apenas|so|se"
    r"|caso|quando|mas|porem|nao|nunca|sem"
    r"|atencao)\b"
)
_RESTS_ON = 0.5  # the share of a claim's words that its sentence has
_SAID = 0.5


class _Wording:
    """What each caveat is looked for in."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._reworded = " ".join(claim.text for claim in reading.claims if not is_quotation(claim))
        self.terms = cache(terms_of)

    def reworded_terms(self, language: str) -> frozenset[str]:
        return self.terms(self._reworded, language)

    @cached_property
    def reworded_qualifiers(self) -> set[str]:
        return set(_QUALIFIES.findall(fold(self._reworded)))

    @cached_property
    def qualifies(self) -> bool:
        return bool(_QUALIFIES.search(fold(self.reading.unmarked)))

    @cached_property
    def lines(self) -> set[Line]:
        return {line for _, line in self.reading.footings}


def omissions(reading: Reading) -> Iterator[Hallucination]:
    reported: set[Line] = set()
    wording = _Wording(reading)
    for claim, line in reading.footings:
        inference.check_time()
        if line in reported or not _states(claim, line, reading):
            continue
        later = [each for each in _caveats_after(line, reading) if each not in reported]
        later = [each for each in later if not _is_said(each.text, each, line, wording)]
        dropped = not is_quotation(claim) and any(
            not _is_said(clause, line, line, wording) for clause in _conditions(line, claim)
        )
        if grounds := [line] * dropped + later:
            reported.update(grounds)
            place = Place.INSTEAD if dropped else Place.AFTER
            yield Pattern.OMISSION.at(
                claim.start, claim.end, *(each.evidence for each in grounds), place=place
            )


def _states(claim: CheckedClaim, line: Line, reading: Reading) -> bool:
    """Whether the claim states this line, even if the verifier failed it for dropping a condition."""
    if claim.is_supported:
        return True
    close = share_in(terms_of(claim.text, line.language), line.terms)
    translated = line.language != reading.language
    if close == 1 or (translated and not any(map(str.isdigit, plain(claim.text)))):
        return True
    return claim.verdict is not Verdict.CONTRADICTED and (translated or close > _RESTS_ON)


def _conditions(line: Line, claim: CheckedClaim) -> Iterator[str]:
    """Yields the conditions in the part of the sentence that the claim is about."""
    stated = terms_of(claim.text, line.language)
    part = max(fold(line.text).split(";"), key=lambda each: len(terms_of(each, line.language) & stated))
    tells_of_the_past = _HISTORY.search(_WHEN.sub("", part))
    shapes = [_CONDITION, _ONLY_SOME, *([] if tells_of_the_past else [_WHEN, _THRESHOLD, _WHO])]
    for found in (each for shape in shapes for each in shape.finditer(part)):
        asks_whether = _NOT_A_CONDITION.search(part[max(found.start() - 20, 0) : found.start()])
        if not (asks_whether or _COURTESY.search(found["clause"])):
            yield found["clause"]


def _caveats_after(line: Line, reading: Reading) -> Iterator[Line]:
    return takewhile(lambda each: _is_caveat(each, line), reading.lines_after(line, 3))


def _is_caveat(line: Line, fact: Line) -> bool:
    text = fold(line.text)
    if line.block.role is not Role.TEXT or fact.block.role is Role.HEADING or text.endswith(("?", ":")):
        return False
    if _WARNING.match(text):
        return True
    forfeits = _FORFEIT.search(text) and (_CONDITION.search(text) or _WHEN.search(text))
    if _EXCLUSION.match(text):  # it has no subject of its own
        return True
    if _EXCLUSION.search(text) or forfeits or _PREREQUISITE.search(text):
        return bool(_SAME_SUBJECT.match(text) or _CONTRAST.match(text) or line.terms & fact.terms)
    if _PROHIBITION.search(text) and (_IT.search(text) or line.terms & fact.terms):
        return True
    return bool(_CONTRAST.match(text) and _RULE.search(text) and not _HISTORY.search(text))


def _is_said(caveat: str, line: Line, fact: Line, wording: _Wording) -> bool:
    """Whether the answer has it in any words, or the question takes it for granted."""
    reading = wording.reading
    if line.language != reading.language:
        return (line != fact and line in wording.lines) or wording.qualifies
    own = terms_of(_CONTRAST.sub("", _WARNING.sub("", fold(caveat), 1), 1), line.language)
    rest = fact.terms if line != fact else terms_of(fold(line.text).replace(caveat, " "), line.language)
    telling = own - rest or own
    said = wording.terms(reading.unmarked, line.language)
    if share_in(telling, said) >= _SAID:
        return True
    if line == fact and share_in(telling, wording.terms(reading.question, line.language)) >= _SAID:
        return True
    shares_a_word = bool(telling & wording.reworded_terms(line.language))
    added = wording.reworded_qualifiers - set(_QUALIFIES.findall(fold(fact.text).replace(caveat, "")))
    return shares_a_word and (bool(added) or len(telling & said) > 1)
