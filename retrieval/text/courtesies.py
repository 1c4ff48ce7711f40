"""Greetings, thanks and farewells. They state nothing, so search, linking and the verifier set them aside."""

import re

from retrieval.text.names import name_pattern
from retrieval.text.patterns import accents_optional
from retrieval.text.words import words

_GREETING = {
    "en": r"hi|hello|hey|howdy|greetings|good (?:morning|afternoon|evening|day)",
    "pt": r"oi+|olá|opa|bom dia|boa (?:tarde|noite)",
}
_THANKS = {"en": r"(?:many )?thanks|thank you", "pt": r"(?:muito )?obrigad(?:[oa]|ão)"}
# These end a chat when they are the whole message. In a sentence, most of them are ordinary words.
_CLOSING = {
    "en": r"thank|thx|cheers|appreciated?|got it|ok|okay|great|perfect|understood|bye|goodbye|see you"
    r"|makes sense",
    "pt": r"brigad[oa]|obg|valeu|vlw|grat[oa]|agradeço|entendi|perfeito|ótimo|beleza|blz|tchau"
    r"|até (?:logo|mais|amanhã)",
}

GREETING, THANKS, CLOSING = (
    accents_optional("|".join(each.values())) for each in (_GREETING, _THANKS, _CLOSING)
)
HOW_ARE_YOU = accents_optional(
    r"how are you|how.s it going|e aí|tudo (?:bem|bom|certo)|como (?:vai|você está)"
)
SALUTATION = rf"{GREETING}|dear|prezad[oa]s?|car[oa]s?"
EVERYONE = r"all|team|everyone|folks|guys|colleagues|pessoal|gente|galera|equipe|time|colegas|a todos"
FAREWELL = THANKS + accents_optional(
    r"|(?:(?:best|kind|warm) )?regards|best(?: wishes)?|all the best|cheers|(?:yours )?sincerely"
    r"|atenciosamente|cordialmente|respeitosamente|saudações|att?e?|at\.te|abs|abç?s|(?:um )?abraços?"
    r"|grat[oa]|\[\]'?s"
)

_NAME = rf"{name_pattern(3)}\.?"
_FRAME = re.compile(
    rf"\A(?i:{SALUTATION})(?:,? (?:{_NAME}|{EVERYONE}))?[,.!:]?(?= *\n)"
    rf"|^(?i:{FAREWELL})[,.!]*(?:\s+{_NAME})?\Z",
    re.MULTILINE,
)
_AROUND_A_QUESTION = re.compile(
    rf"^(?:(?:{GREETING}|please|por favor|por gentileza|quick question|uma d[uú]vida)[\s,.:!]+"
    r"|(?:(?:can|could|would) you (?:please )?)?(?:tell me|let me know) (?:about )?"
    r"|(?:do you know|i(?:'d| would) like to know|i (?:want|need) to know|i was wondering) "
    r"|(?:voc[eê] )?(?:pode(?:ria)?|sabe(?:ria)?) (?:me )?(?:dizer|informar) |(?:me diga|me diz|me informe) "
    r"|(?:eu )?(?:gostaria de|queria|quero|preciso) saber )+"
    rf"|[\s,]+(?:please|por favor|{THANKS})(?=[\s.!?]*$)",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(
    r"^(?i:this is|i am|i['’]m|it['’]s|my name is|aqui [eé]|(?:eu )?sou|meu nome [eé]|me chamo) (?:[oa] )?"
    rf"{name_pattern(2)}(?:,? (?:from|in|at|d[aeo]) [^.,!?]{{1,40}})?[.,!] "
)


def without_frame(letter: str) -> str:
    """Puts spaces in place of a letter's greeting and signature, so that offsets hold."""
    return _FRAME.sub(lambda found: re.sub(r"\S", " ", found[0]), letter)


def without_courtesies(question: str) -> str:
    """Strips greetings, polite phrases and the asker's name, which search would look for in passages."""
    plain = _AROUND_A_QUESTION.sub("", " ".join(re.sub("[¿¡]", "", question).split()))
    plain = _AROUND_A_QUESTION.sub("", _INTRODUCTION.sub("", plain))
    return plain if re.search(r"[^\W_]", plain) else question


def language_of_courtesy(folded: str) -> str | None:
    """The language of a text that opens with a courtesy, which is often too short for the detector."""
    for language in _GREETING:
        wording = "|".join(each[language] for each in (_GREETING, _THANKS, _CLOSING))
        if re.match(rf"(?:{accents_optional(wording)})\b", folded):
            return language
    return None


def is_courtesy(line: str, sender: str) -> bool:
    """Whether a line of a message only greets, thanks or signs it."""
    rest, found = re.subn(rf"\b(?:{SALUTATION}|{FAREWELL}|{EVERYONE})\b", " ", line, flags=re.IGNORECASE)
    left = re.findall(r"[^\W_]+", rest)
    if found:
        return len(left) <= 3 and all(word.istitle() for word in left)
    return len(left) <= 3 and bool(set(words(rest)) & set(words(sender))) and not re.search(r"[\d?]", line)
