"""What the text around a figure changes in it: its sign, its scale, or that it is a version."""

import re
from dataclasses import replace

from retrieval.text.literals.conventions import scale_of_label
from retrieval.text.literals.scanner import Scanner
from retrieval.text.literals.values import NO_UNIT, Flow, Kind, Quantity
from retrieval.text.patterns import any_word
from retrieval.text.words import FUNCTION_WORDS, fold

_LONGEST_LABEL = 120
_OPENS_CELL = re.compile(r"(?:(?:^|[;|\n])(?P<label>[^;|\n]*): |[|\t]) {0,40}\**$")
_ENDS_CELL = re.compile(r"\**\.? {0,40}(?:$|[;|\t\r\n])")
# Columns that a note on the whole table does not reach.
_NOT_AN_AMOUNT = re.compile(
    r"[%#]|\bn[°o]\.? ?$|\bn°|"
    + any_word(
        r"""years? anos? dates? datas? months? mes(?:es)? days? dias? hours? horas? age idade percent\w*
        id code codigo notes? notas? rank number numero count qty qtde? quantity quantidade units unidades
        headcount employees staff funcionarios empregados colaboradores stores lojas customers clientes
        per_share por_acao eps unit_price unitario ratio index indice"""
    )
)
_FLOWS = {
    Flow.LOSS: any_word(r"loss(?:es)? lost deficits? negative prejuizos? perdas? perde(?:u|ram) negativ[oa]"),
    Flow.GAIN: any_word(r"profits? gains? surplus positive lucros? lucr(?:ou|aram) superavits? positiv[oa]"),
    Flow.OUT: any_word(r"costs? expenses? spent outflows? custos? despesas? gast(?:os?|ou) saidas?"),
}
_FLOW = re.compile("|".join(f"(?P<{flow.name}>{pattern})" for flow, pattern in _FLOWS.items()))
_EITHER_FLOW = re.compile(rf"{_FLOWS[Flow.GAIN]}(?: ?[/(] ?| (?:or|and|ou|e|&) ){_FLOWS[Flow.LOSS]}")
_FLOW_AFTER = re.compile(rf" (?:(?:in|de|em) )?(?:net |operating )?(?:{_FLOW.pattern})")
_STATES_BRACKETS = re.compile(r"\b(?:is|was|were|of|foi|foram|era|de) \($")
_DOTTED = re.compile(r"\d{1,4}\.\d{1,3}")
_VERSION_BEFORE = re.compile(
    r"(?:\b(?:versions?|versao|versoes|releases?|build|firmware|v|ver)\b[.:]? (?:[a-z]+ ){0,4}"
    r"|[a-z] ?[=>~<]= ?)$"
)
_WORD_BEFORE = re.compile(r"(?<!\w)([^\W\d_][\w+#]*(?:\.\w+)?) $")
_LIST_JOINT = re.compile(r",? (?:(?:and|or|to|e|ou|a|para) )?|-")


def accounting_span(scanner: Scanner, start: int, end: int) -> tuple[int, int] | None:
    """The figure with its brackets, if they fill a cell and so make it negative."""
    if scanner.before(start, 1) != "(" or not scanner.folded.startswith(")", end):
        return None
    return (start - 1, end + 1) if _cell_label(scanner, start - 1, end + 1) is not None else None


def scaled(scanner: Scanner, span: tuple[int, int], quantity: Quantity, *, may_be_year: bool) -> Quantity:
    """Applies the scale that the cell's own header states, or else the document's."""
    if quantity.unit.kind not in (Kind.NUMBER, Kind.MONEY) or (label := _cell_label(scanner, *span)) is None:
        return quantity
    if stated := scale_of_label(label):
        scale, currency = stated
    elif may_be_year or _NOT_AN_AMOUNT.search(label):
        return quantity
    else:
        scale, currency = scanner.conventions.scale, scanner.conventions.currency
    if scale == 1:
        return quantity
    unit = currency if currency and quantity.unit is NO_UNIT else quantity.unit
    return replace(quantity, number=quantity.number * scale, unit=unit, printed=quantity.number)


def flow_of(scanner: Scanner, start: int, end: int) -> Flow | None:
    """What the nearest word of the same clause calls the amount."""
    if after := _FLOW_AFTER.match(scanner.folded, end):
        return Flow[str(after.lastgroup)]
    clause = re.split(r"[;|\n]|\. |\d[.,]\d|[$€£] ?\d", scanner.before(start, 90))[-1]
    if named := list(_FLOW.finditer(_EITHER_FLOW.sub("", clause))):
        return Flow[str(named[-1].lastgroup)]
    # "The result was (R$ 50)" repeats a cell's brackets.
    return Flow.OUT if _STATES_BRACKETS.search(clause) else None


def version_of(scanner: Scanner, start: int, end: int, last_version_end: int | None) -> str:
    """The spelling of a bare number that follows a name, a word such as "version", or another version."""
    written = scanner.folded[start:end]
    if not _DOTTED.fullmatch(written):
        return ""
    word = _WORD_BEFORE.search(scanner.text[max(0, start - 40) : start])
    is_named = word and not word[1].islower() and fold(word[1]) not in FUNCTION_WORDS
    is_listed = last_version_end and _LIST_JOINT.fullmatch(scanner.folded, last_version_end, start)
    is_grouped = len(written.partition(".")[2]) == 3  # "Total 1.500"
    is_version = _VERSION_BEFORE.search(scanner.before(start)) or is_named or is_listed
    return written.removesuffix(".0") if is_version and not is_grouped else ""


def _cell_label(scanner: Scanner, start: int, end: int) -> str | None:
    """The folded label of the cell that the span fills: empty if it has none, None if it fills no cell."""
    if not _ENDS_CELL.match(scanner.text, end):
        return None
    opening = _OPENS_CELL.search(scanner.text[max(0, start - _LONGEST_LABEL) : start].replace("\xa0", " "))
    return fold((opening["label"] or "").replace("º", "°")).strip() if opening else None
