"""Whether a sentence says no."""

import re

from retrieval.text.words import fold

# By language, since Portuguese has a "no" that means "in the".
NEGATOR = {
    "en": r"(?:\b(?:not|no|never|cannot|nobody|none|nothing|neither|nor)|n['’]t)\b",
    "pt": r"\b(?:nao|nunca|nenhuma?|ninguem|jamais|nada|nem)\b",
}
_SETS_A_LIMIT = re.compile(r"\bno (?:more|less|later|fewer)\b")
_EXCEPTS = r"\b(?:without|except|unless|only|sem|exceto|salvo|somente|apenas)\b"
_DO_NOT = re.compile(
    r"\b(?:(?:do|does|did)(?: not|n['’]t)|no longer|not|never|não|nunca|jamais) ", re.IGNORECASE
)
_NENHUM = re.compile(r"\bnenhuma?\b")
_CONTRACTED = re.compile(r"\b(?:(can)(?:not|['’]t)|(wo)n['’]t|(\w+)n['’]t)\b", re.IGNORECASE)
WITHOUT = re.compile(r"\b(?:without|free of|exempt from|sem|isent[oa]s? de|livres? de) (?:an?y? |the )?(\w+)")
# Words in DENYING, such as "forbidden", are the opposites of words in AFFIRMING, such as "allowed".
DENYING = re.compile(
    r"\b(?:cancel+(?:ed|ad[oa]s?|ou|amos)|called off|forbidden|prohibited|banned|suspen(?:ded|s[oa]s?)"
    r"|optional|discontinued|rejected|denied|refused|closed|blocked|disabled|excluded|abolished|scrapped|voluntary"
    r"|(?:proibid|vedad|rejeitad|negad|recusad|reprovad|fechad|bloquead|desativad|excluid|extint|encerrad"
    r"|descontinuad|dispensad|facultativ)[oa]s?|opciona(?:l|is)|rejeitou|proibe|rejects?|bans?)\b"
)
AFFIRMING = re.compile(
    r"\b(?:allowed|permitted|mandatory|required|compulsory|approved|accepted|confirmed|open|enabled|included"
    r"|maintained|kept|going ahead|still|longer|may|must|can|ainda|podem?|devem?|precisam?|continuam?|aprovou"
    r"|(?:permitid|obrigatori|aprovad|aceit|confirmad|abert|liberad|incluid|mantid|autorizad|exigid)[oa]s?)\b"
)


def is_negated(text: str, language: str) -> bool:
    return bool(re.search(NEGATOR[language], _SETS_A_LIMIT.sub("", fold(text))))


def denies(text: str, language: str) -> bool:
    """Whether the text denies something: "not allowed" and "forbidden" do, but "not cancelled" does not."""
    return is_negated(text, language) != bool(DENYING.search(fold(text)))


def reverses_or_narrows(text: str, language: str) -> bool:
    """Whether adding these words to a sentence could negate it or make an exception to it."""
    return bool(re.search(f"{NEGATOR[language]}|{_EXCEPTS}|{DENYING.pattern}", fold(text)))


def affirmed(text: str) -> str:
    """The sentence without its "not". It is unchanged if it is negated in some other way."""
    plain = _DO_NOT.sub("", text, 1)
    if plain != text:
        return _NENHUM.sub("qualquer", plain)
    return _CONTRACTED.sub(lambda found: "will" if found[2] else found[1] or found[3], text, 1)
