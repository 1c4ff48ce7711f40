"""What an answer says besides its claims: greetings, questions and remarks about itself."""

import re

from retrieval.text.courtesies import GREETING, THANKS
from verification.verifier.markup import SOURCE_WORD

_NUMBERED = r"(?: \d{1,2}(?:(?:,| and|, and| e) (?:passage )?\d{1,2}){0,5})?"
_GIVEN = (
    r"(?:provided|given|available|above|retrieved|fornecid[oa]s?|disponíve(?:l|is)|acima|consultad[oa]s?)"
)
_MATERIAL = (
    rf"(?:(?:the|these|this|all|both|[oa]s?|n[oa]s?) )?(?:{_GIVEN} |three |two )?"
    rf"(?:{SOURCE_WORD}|context|contexto|text|texto|information|informaç(?:ão|ões))\b{_NUMBERED}"
    rf"(?: {_GIVEN})?(?: (?:in|from) (?:the )?(?:{_GIVEN} )?{SOURCE_WORD}{_NUMBERED})?"
)
_ATTRIBUTION = re.compile(
    r"(?:^|, | ?\(|(?<!\bis)(?<!\bare)(?<!\bnot)(?<!ly) )(?:based (?:solely )?on|according to"
    r"|as (?:\w+ )?(?:in|by)|(?:mentioned|described|stated) in"
    rf"|de acordo com|com base(?: em)?|segundo|conforme) {_MATERIAL}(?:\)|,|(?=[.:]|$))"
    rf"|^{_MATERIAL} (?:also |também )?(?:states?|says?|mentions?|suggests?|notes?|explains?|indicates?|adds?"
    r"|diz(?:em)?|afirmam?|informam?|indicam?)(?: that| que)?\b"
    rf"|^{SOURCE_WORD} \d{{1,2}}:"
    r"|^(?:yes|sim|no|não|sure|claro), "
    r"|^(?:i (?:think|believe)|in my opinion,?|acho|acredito|na minha opinião,?|(?:please )?note|we can say"
    r"|it(?: is|['’]s) (?:also )?(?:important to note|worth noting)|vale (?:lembrar|notar))(?: that"
    r"| que|:)? ",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    rf"(?:(?:{GREETING}|(?:{THANKS})(?: for (?:asking|your question))?|best regards|atenciosamente"
    r"|sure(?: thing)?|certainly|of course|ok(?:ay)?|good luck|(?:good|great) question|you['’]re welcome"
    r"|sorry|enjoy"
    r"|(?:i can|(?:i['’]m |i am |i['’]d be )?(?:happy|glad) to) help(?: you)?(?: with (?:that|this))?"
    r"|posso ajudar(?: com isso)?"
    r"|(?:i )?hope (?:this|that|it)(?: \w+)? helps?(?: you)?"
    r"|(?:please )?(?:let me know|feel free to ask) if (?:you (?:have|need)|there)[\w '’]{0,60}"
    r"|if you (?:have|need) (?:any|more|further)[\w ]{0,30}, (?:please )?(?:let me know"
    r"|feel free to ask|just ask)"
    r"|boa (?:pergunta|sorte)|ótima pergunta|claro|certo|com certeza|de nada"
    r"|desculpe|espero (?:ter ajudado|que (?:isso )?ajude)|(?:fico|estou) à disposição"
    r"|(?:se|caso) (?:precisar|precise|tiver|tenha)[\w ]{0,30}, (?:é só (?:perguntar|avisar|chamar)"
    r"|me avise|estou à disposição)"
    r")\b[\s,.!]*){1,4}",
    re.IGNORECASE,
)
_POINTS_TO_SOURCES = re.compile(
    r"(?:(?:this|more|further) (?:information|details?) (?:can be|is|are) (?:found|given|available) in"
    r"|(?:please |you can )?(?:see|refer to)|veja"
    rf"|consulte) {_MATERIAL}(?: for (?:more|further|additional) \w+)?\.?",
    re.IGNORECASE,
)
_ABOUT_THE_ANSWER = re.compile(
    r"(?:(?:if|se) [^,]{1,80}, )?(?:(?:unfortunately|sorry|i['’]m sorry|infelizmente"
    r"|desculpe),? (?:but |mas )?)?(?:"
    r"(?:i(?: am|['’]m| was) |it is )?(?:unable|not able|not possible|difficult) to (?:answer|determine"
    r"|find|provide|say)"
    r"|i (?:do not|don['’]t|cannot|can['’]t|could not|couldn['’]t|did not) (?:know|find|answer"
    r"|determine|say|provide|have)"
    rf"|{_MATERIAL} (?:(?:do|does|did)(?: not|n['’]t) (?:\w+ly )?(?:provide|contain|mention|say|specify"
    r"|state|give|offer"
    r"|include|address|discuss|answer)|(?:is|are) not (?:\w+ly )?(?:related|relevant)"
    r"|não (?:informa|menciona|diz|traz|cont[éê]m|especifica|indica|responde|fala))"
    rf"|none of {_MATERIAL}|there is (?:no|not enough) (?:\w+ )?(?:information|mention)"
    r"|(?:eu )?não (?:sei|encontrei|consegui|consigo|foi possível (?:encontrar|determinar|responder))"
    r"|não (?:há|tenho) (?:essa )?informaç)",
    re.IGNORECASE,
)
_NUMBERED_PART = re.compile(
    r"\b(?:passages?|sources?|fontes?|trechos?|steps?|passos?) [1-9]\b(?![.,]\d)"
    r"(?:(?:,| and|, and| e| or) [1-9]\b){0,5}",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    r"[;:—]|\b(?:but|however|although|though|because|since|so|mas|porém|embora|porque|pois|então)\b"
    r"|, (?:and|e) ",
    re.IGNORECASE,
)


def without_attribution(sentence: str) -> str:
    """What is left to check of "According to source 2, ..." or "I think ..."."""
    for _ in range(2):
        sentence = _ATTRIBUTION.sub("", sentence).strip()
    return sentence


def is_courtesy(sentence: str) -> bool:
    return bool(_COURTESY.fullmatch(sentence) or _POINTS_TO_SOURCES.fullmatch(sentence))


def is_question(sentence: str) -> bool:
    """Whether the sentence only asks. "It is free, right?" and "Did you know that ...?" also assert."""
    asserts = re.search(r"\b(?:know that|sabia que)\b|, [\w'’]+(?: \w+)?\?$", sentence, re.IGNORECASE)
    return sentence.endswith("?") and not asserts


def admits_ignorance(sentence: str) -> bool:
    """Whether it says that something is not known, and no more than that."""
    remark = _ABOUT_THE_ANSWER.match(sentence)
    return remark is not None and not _GOES_ON.search(sentence, remark.end())


def without_source_numbers(sentence: str) -> str:
    """Blanks phrases such as "passage 2" or "step 2", whose numbers are not figures. Offsets stay valid."""
    return _NUMBERED_PART.sub(lambda found: "_" * len(found[0]), sentence)
