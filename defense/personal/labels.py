"""What the words around a number say that it is."""

import re

from defense.personal.kinds import DataType
from retrieval.text.words import fold

SOMETHING_ELSE = "other"

_REACH = 48  # characters
_NAMES = {
    DataType.BR_CPF: r"cpfs?",
    DataType.BR_CNPJ: r"cnpjs?",
    DataType.CREDIT_CARD: r"cards?|cartao|cartoes|cc|visa|master(?:card)?|amex|elo|maestro|diners|hipercard",
    DataType.US_SSN: r"ssn|social security|seguro social",
    DataType.PHONE_NUMBER: (
        r"(?:tele|cell)?phones?|(?:tele)?fones?|tel|cel|cell|celular|telemovel|mobile|fax|desk|whats(?:app)?"
        r"|zap|wpp|sms|call(?:s|ed|ing)?|dial|ring|hotline|helpline|ligue|ligar?|ligou|disque|sac|plantao"
        r"|(?:reach|text|contact) (?:me|us|him|her|them)|answering|messages? to|contato"
        r"|(?:my|meu) n(?:umber|umero)"
    ),
}
_NAMED = re.compile("|".join(rf"\b(?P<{kind}>{names})\b" for kind, names in _NAMES.items()))
_OTHER_JUST_BEFORE = re.compile(
    r"(?:\b(?:order|pedido|po|invoice|fatura|nota(?: fiscal)?|nfe?|protocolo?|ticket|chamado|lote?|batch|sku"
    r"|serial|serie|imei|ean|gtin|isbn|issn|doi|barcode|barras|tracking|rastreio|rastreamento|etiqueta|palete"
    r"|pallet|part|peca|item|produto|product|patrimonio|asset|processo|case|contrato|contract|apolice|boleto"
    r"|matricula|cep|zip|ref|referencia|reference|codigo|code|version|versao|firmware|build|release|v"
    r"|section|secao|clause|clausula|timestamp|chassi|renavam|pis|nis)\b"
    r"(?:[\s:#.=-]|\b(?:n[o°]?|num|numero|number|id|is|e)\b)*|[$€£] ?)$"
)
_PHONE_JUST_AFTER = re.compile(
    r"[ (-]{1,2}(?:office|fax|mobile|cell|home|celular|whatsapp|comercial)\b", re.I
)


def label_of(text: str, start: int, end: int) -> str:
    """Returns the `DataType` that the words around a span name, SOMETHING_ELSE, or "" if they name none."""
    before = fold(text[max(start - _REACH, 0) : start])
    if _OTHER_JUST_BEFORE.search(before):
        return SOMETHING_ELSE
    if named := [match.lastgroup for match in _NAMED.finditer(before)]:
        return named[-1] or ""
    return DataType.PHONE_NUMBER if _PHONE_JUST_AFTER.match(text, end) else ""
