"""A pasted email's greeting and signature state nothing, but their names would be read as claims."""

import re

_NAME = r"[A-ZÀ-Ý][^\W\d]*\.?(?: (?:d[aeo]s? )?[A-ZÀ-Ý][^\W\d]*\.?){0,2}"
_GREETING = (
    r"hi|hello|hey|dear|good (?:morning|afternoon|evening)"
    r"|oi|olá|prezad[oa]s?|car[oa]s?|bom dia|boa (?:tarde|noite)"
)
_EVERYONE = r"all|team|everyone|colleagues|pessoal|equipe|time|colegas|a todos"
_FAREWELL = (
    r"best(?: wishes)?|(?:best |kind |warm )?regards|sincerely|cheers|(?:many )?thanks|thank you"
    r"|(?:um )?abraços?|abs|att|atenciosamente|cordialmente|obrigad[oa]|grat[oa]"
)
_FRAME = re.compile(
    rf"\A(?i:{_GREETING})(?:,? (?:{_NAME}|{_EVERYONE}))?[,.!:]?(?= *\n)"
    rf"|^(?i:{_FAREWELL})[,.!]*(?:\s+{_NAME})?\Z",
    re.MULTILINE,
)


def without_frame(text: str) -> str:
    """Offsets hold."""
    return _FRAME.sub(lambda found: re.sub(r"\S", " ", found[0]), text)
