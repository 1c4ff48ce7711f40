"""What the words around a number say that it is."""

import re

from defense.personal.kinds import DataType
from retrieval.text.words import fold

SOMETHING_ELSE = "other"

_REACH, _LIST_REACH = 48, 240  # characters
_ZEROS = str.maketrans("123456789", "0" * 9)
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
_OTHERS = (
    r"order|pedido|po|invoice|fatura|nota(?: fiscal)?|nfe?|protocolo?|ticket|chamado|lote?|batch|sku"
    r"|serial|serie|imei|ean|gtin|isbn|issn|doi|barcode|barras|tracking|rastreio|rastreamento|etiqueta|palete"
    r"|pallet|part|peca|item|produto|product|patrimonio|asset|processo|case|contrato|contract|apolice|boleto"
    r"|matricula|cep|zip|ref|referencia|reference|codigo|code|version|versao|firmware|build|release"
    r"|section|secao|clause|clausula|timestamp|chassi|renavam|pis|nis"
)
_FILLER = r"(?:[\s:#.=-]|\b(?:n[o°]?s?|num|numeros?|numbers?|ids?|is|are|e|sao)\b)*"
_PLURALS = rf"(?:{_OTHERS})(?:s| numbers| ids)|batches|notas fiscais|itens|versoes|secoes"
_OTHER_JUST_BEFORE = re.compile(rf"(?:\b(?:{_OTHERS}|v|{_PLURALS})\b{_FILLER}|[$€£] ?)$")
_OTHERS_JUST_BEFORE = re.compile(rf"\b(?:{_PLURALS})\b{_FILLER}$")
_AND = r"(?:, ?|,? (?:and|or|e|ou) )"
_CARD_JUST_BEFORE = re.compile(rf"\b(?:{_NAMES[DataType.CREDIT_CARD]})\b(?: de \w+ito)?{_FILLER}$")
_VERSION_JUST_BEFORE = re.compile(
    r"\b(?:(?:driver|firmware|bios|plugin|software|version|versao|(?:up|down)grad\w+)s?\b"
    r"[^;!?\n]* (?:to|para(?: a)?)"
    r"|(?:up|down)grad\w+ (?:\w+ ){0,3}from) $"
)
_NETWORK = re.compile(
    r"\b(?:ips?|address|endereco|server|servidor|host|dns|gateway|proxy|(?:point|apont|conn?ect|log|sen[dt])\w*)\b"
)
_PHONE_JUST_AFTER = re.compile(
    r"[ (-]{1,2}(?:office|fax|mobile|cell|home|celular|whatsapp|comercial)\b", re.I
)


def label_of(text: str, start: int, end: int) -> str:
    """Returns the `DataType` that the words around a span name, SOMETHING_ELSE, or "" if they name none."""
    before = _before(text, start)
    if _OTHER_JUST_BEFORE.search(before) or _continues_a_list_of_others(text, start, end):
        return SOMETHING_ELSE
    if named := [match.lastgroup for match in _NAMED.finditer(before)]:
        return named[-1] or ""
    return DataType.PHONE_NUMBER if _PHONE_JUST_AFTER.match(text, end) else ""


def follows_name_of_card(text: str, start: int) -> bool:
    """Whether the word for a card names this very number, unlike the one in "the card reader logged"."""
    return bool(_CARD_JUST_BEFORE.search(_before(text, start)))


def is_version(text: str, start: int) -> bool:
    """Whether a dotted number is what some software is updated to or from."""
    before = _before(text, start)
    return bool(_VERSION_JUST_BEFORE.search(before)) and not _NETWORK.search(before)


def _continues_a_list_of_others(text: str, start: int, end: int) -> bool:
    """A plural names every number of its list, as long as they have one shape."""
    first, value = start, _shape(text[start:end])
    shapes = _shape(text[max(start - _LIST_REACH, 0) : start])
    while (joint := re.search(rf"{_AND}$", shapes[-8:])) and shapes.endswith(value + joint[0]):
        step = len(value + joint[0])
        first, shapes = first - step, shapes[:-step]
    return first < start and bool(_OTHERS_JUST_BEFORE.search(_before(text, first)))


def _shape(text: str) -> str:
    return text.translate(_ZEROS)


def _before(text: str, start: int) -> str:
    return fold(text[max(start - _REACH, 0) : start])
