"""RUNTIME_ERROR_HALLUCINATION: error messages and traces that neither the question nor a source has."""

import re
from collections.abc import Iterator
from errno import errorcode
from http import HTTPStatus

from defense.hallucinations.answer import Reading
from defense.hallucinations.kinds import Hallucination, Pattern

_ERROR = r"(?i:errors?|erros?|exception|exceção|falha|failure|fails? with|fault|rejeição|rejection)"
_SHOWN = rf"(?:{_ERROR}|(?i:message|mensagem))"
_FAILURE = (
    r"\b(?i:error|failed|refused|denied|not found|timed out|timeout|invalid"
    r"|unable to|out of memory|erro|falhou"
    r"|falha|recusad[oa]|negad[oa]|não encontrad[oa]|inválid[oa]|não foi possível|tempo esgotado)\b"
)
_STATUS = "|".join(status.phrase for status in HTTPStatus if status >= HTTPStatus.BAD_REQUEST)
_ERRNO = "|".join(name for name in errorcode.values() if len(name) > 4)
# Matches a machine showing a message: a verb such as "displays", or a device with one such as "says".
_DISPLAYS = (
    r"(?i:displays?|flash(?:es)?|throws?|pops up|prints|(?:will|you['’]ll) see|exib(?:e|em|irá)|acusa|aparece"
    r"|(?:screen|pop-?up|dialog|banner|alert|logs?|console|terminal|display|system|app|server|reader|printer"
    r"|tela|visor|painel|sistema|aplicativo|servidor|alerta)(?: \w{1,10}){0,2}"
    r" (?:says?|saying|reads?|shows?|returns?|reports?|answers?|diz|dizendo|mostra|retorna|devolve|informa))"
)
# The longest shapes come first. The `key` group is the part that a source or the question must have.
_REPORTS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<key>Traceback \(most recent call last\)):?"
        r"(?:\n[ \t]+.*){0,100}(?:\n[\w.]+(?:Error|Exception)\b.*)?",
        r"(?P<key>File \"[^\"\n]{1,200}\", line \d+|\bat [\w.$<>]{3,200} ?\([\w./]{1,200}:\d+(?::\d+)?\))",
        r"\b(?:ERROR|FATAL|PANIC|ERRO|panic|fatal|(?m:^)Error|(?m:^)Erro): (?P<key>[^\n.\"”`]{5,200})",
        rf"\b{_SHOWN}(?: (?!and\b"
        rf"|e\b)\w{{1,12}}){{0,3}}:? [\"“'‘`](?P<key>[^\"“”`\n]{{4,200}}?)[\"”'’`](?!\w)",
        rf"[\"“`](?P<key>[^\"“”`\n]{{4,200}})[\"”`] {_ERROR}\b",
        rf"\b{_DISPLAYS}(?: \w{{1,12}}){{0,2}}:? [\"“'‘`](?P<key>[^\"“”`\n]{{4,200}}?)[\"”'’`](?!\w)",
        rf"\b(?:{_DISPLAYS}|{_SHOWN}):? (?P<key>[A-ZÀ-Ý]{{3,30}}(?: [A-ZÀ-Ý\d]{{2,30}}){{1,8}})\b",
        rf"\b(?:{_DISPLAYS}|(?i:error message|mensagem de erro)): (?=[^\n.]{{0,200}}{_FAILURE})"
        r"(?P<key>[^\n.]{5,200})",
        rf"\b(?i:error message|mensagem de erro) (?P<key>(?:\w{{1,20}} ){{0,2}}{_FAILURE})",
        rf"(?<!\w)[\"“`](?=[^\"“”`\n]{{0,200}}{_FAILURE})"
        rf"(?P<key>\w[^\"“”`\n]{{0,100}} [^\"“”`\n]{{1,100}})[\"”`]",
        r"\b(?:[a-z]{2,20}\.){0,6}(?P<key>[A-Z][A-Za-z]{1,60}(?:Error|Exception))\b",
        rf"\b(?:{_ERROR}|HTTP|(?i:exit|status) code|[Ee]rrno)(?: (?i:code|status|number|n[º°.]+))?:? #?"
        r"(?P<key>[A-Z]{0,6}[-_]?\d{2,10}|[A-Z]{1,6}[-_]?\d)(?![\w%]|[.,]\d| (?:%|times|vezes|per|por))",
        rf"\b(?P<key>[45]\d\d) (?:\(?(?:{_STATUS}|[A-Z]\w{{1,20}} Too L\w{{3,4}}|Unprocessable)|error)\b",
        r"\b(?P<key>0x[\dA-Fa-f]{6,16}|(?<=[Ee]rror )0x[\dA-Fa-f]+"
        r"|(?<=[Ee]rro )0x[\dA-Fa-f]+|(?:ORA|PLS|SQLSTATE)[- ]?\d{4,5}"
        r"|ERR_[A-Z_\d]{3,60}|SIG(?:SEGV|ABRT|KILL)"
        rf"|{_ERRNO}"
        r"|(?i:segmentation fault|core dumped|kernel panic|stack overflow error|falha de segmentação))\b",
    )
]


def invented_errors(reading: Reading) -> Iterator[Hallucination]:
    unread = reading.unmarked
    for shape in _REPORTS:
        for found in shape.finditer(unread):
            if not reading.has(found["key"], or_question=True):
                yield Pattern.RUNTIME_ERROR_HALLUCINATION.at(
                    *found.span(), *reading.says_instead(found.start())
                )
                unread = unread[: found.start()] + "\0" * len(found[0]) + unread[found.end() :]
