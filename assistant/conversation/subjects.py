"""What a question is about: the names, codes and dates in it, or else its main words."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from retrieval.text.literals.dates import FULL_MONTHS, WEEKDAYS
from retrieval.text.names import is_joining_word
from retrieval.text.patterns import any_of, any_word
from retrieval.text.words import FUNCTION_WORDS, fold

# Attributes such as "price": a question that names only these is about the current subject.
ATTRIBUTE = re.compile(
    any_word(
        """prices? costs? fees? values? amounts? total warranty guarantee deadlines? terms? duration dates?
        year time hours size weight capacity limits? minimum maximum owners? managers? address phone number
        email contact name status penalty penalties discounts? rates? notice period delivery lead payment
        renewal requirements? rules? exceptions? reasons? causes? results? outcome benefits? advantages?
        steps? examples? details? differences? budget revenue margin supplier location power voltage
        colou?rs? stock model version monthly annual average start end opening expiry precos? custos? taxas?
        valor(?:es)? garantia prazos? duracao datas? ano horarios? horas tamanho peso capacidade limites?
        minim[oa] maxim[oa] don[oa] gerente gestora? responsavel endereco telefone numero contato nome
        situacao multas? descontos? vigencia validade vencimento entrega pagamento renovacao reajuste
        mensalidade requisitos? regras? excec(?:ao|oes) motivos? causas? resultados? vantagens etapas
        exemplos? detalhes diferencas? orcamento receita margem fornecedor local potencia tensao cor(?:es)?
        estoque modelo versao mensal anual medi[oa] inicio fim termino rescisao"""
    )
)
_LIGHT = re.compile(
    any_word(
        """important kinds? types? tipos? importante
        tell know want need like please get got make made take takes use used work works mean means meant
        long often old far big more else other anything something give explain help find go goes come happen
        happens happened say says said think may must might will still really just exactly thanks thank ok
        yes hi hello us don t m ve ll re d one ones located called last next previous first second new best
        good possible sure true available different sign signed signs approves? approved pays? paid weighs?
        starts? ends? expires? handles? fale fala diga dizer saber quero queria preciso precisa posso pode
        podem devo deve favor faco faz fazer funciona funcionam significa fica ficam custa custam vale pesa
        dura leva tempo temos tenho existe existem outro outra algo alguma algum coisa explique acontece
        aconteceu ainda mesmo obrigad[oa] sim oi ola ultim[oa] proxim[oa] anterior primeir[oa] segund[oa]
        nov[oa] atual seria assim entao dar aprova aprovou assina assinou paga vence comeca termina cuida
        abre fecha"""
    )
)
_TIME = re.compile(
    r"(?:19|20)\d\d|[1-4][tq]\d{0,4}|[qh][1-4]|\d\d?/\d\d?(?:/\d+)?|"
    + any_of(FULL_MONTHS.keys() - {"may"})
    + rf"|{any_of(day for day in WEEKDAYS if day[-1] != 'a')}s?|week(?:end|day)s?|\w+-feiras?"
)
_TOKEN = re.compile(r"\w+(?:[-./&]\w+)*")
_ARTICLES = {"the": "the", "a": "a", "o": "o", "as": "as", "os": "os"} | {
    start + article: article for start in ("d", "n", "pel") for article in ("a", "o", "as", "os")
}
_MOST_WORDS = 4

Kind = Literal["code", "time", "name", "words"]


@dataclass(frozen=True)
class Token:
    word: str  # folded
    start: int
    end: int
    kind: Kind | None  # None for a word that carries no subject
    opens_sentence: bool


@dataclass(frozen=True)
class Mention:
    kind: Kind
    text: str
    start: int
    end: int
    after: str  # the word before it


@dataclass(frozen=True)
class Subject:
    text: str
    article: str
    named: bool


def tokens(text: str) -> list[Token]:
    found: list[Token] = []
    shouted = text.isupper()
    for match in _TOKEN.finditer(text):
        opens = not found or any(stop in text[found[-1].end : match.start()] for stop in ".!?\n")
        found.append(Token(fold(match[0]), *match.span(), _kind(match[0], opens, shouted), opens))
    return found


def _kind(written: str, opens_sentence: bool, shouted: bool) -> Kind | None:
    word = fold(written)
    if _TIME.fullmatch(word):
        return "time"
    if any(map(str.isdigit, word)):
        return "code"
    capitals = sum(map(str.isupper, written)) * (not shouted)
    if capitals > 1 and word != "ok":
        return "name"
    if word in FUNCTION_WORDS or len(word) == 1:
        return "name" if capitals and len(word) == 1 and word != "i" and not opens_sentence else None
    if capitals and not opens_sentence:
        return "name"
    return None if _LIGHT.fullmatch(word) or ATTRIBUTE.fullmatch(word) else "words"


def mentions(text: str) -> list[Mention]:
    """Each run of names and codes, and each date, in order."""
    found: list[Mention] = []
    every = tokens(text)
    for index, token in enumerate(every):
        if token.kind is None or token.kind == "words":
            continue
        kind: Kind = token.kind
        start, after = token.start, every[index - 1].word if index else ""
        if found and _joins(found[-1], token, text[found[-1].end : token.start]):
            earlier = found.pop()
            kind, start, after = earlier.kind, earlier.start, earlier.after
        elif kind == "name" and index and _may_begin_name(every[index - 1], token, text):
            start, after = every[index - 1].start, ""
        found.append(Mention(kind, text[start : token.end], start, token.end, after))
    return found


def _may_begin_name(first: Token, second: Token, text: str) -> bool:
    """Whether a sentence's first word, which has a capital anyway, belongs to the name right after it."""
    adjacent = text[first.end : second.start] == " "
    return first.opens_sentence and first.kind == "words" and text[first.start].isupper() and adjacent


def _joins(earlier: Mention, token: Token, between: str) -> bool:
    if (earlier.kind == "time") != (token.kind == "time"):
        return False
    return between == " " or (is_joining_word(between.strip()) and earlier.kind == token.kind != "code")


def subject_of(question: str) -> Subject | None:
    every = tokens(question)
    named = [each for each in mentions(question) if each.kind != "time" and not _is_quantity(each, every)]
    if named:
        chosen = next((each for each in named if each.kind == "code"), named[0])
        start, end = _with_its_noun(chosen, every, question)
    else:
        phrase = _main_phrase(every)
        if not phrase:
            return None
        start, end = phrase[0].start, phrase[-1].end
    before = [token.word for token in every if token.end <= start]
    return Subject(question[start:end], _ARTICLES.get(before[-1], "") if before else "", bool(named))


def _main_phrase(every: list[Token]) -> list[Token]:
    """The first run of main words that has an article, or else the first of all."""
    starts = [index for index, token in enumerate(every) if token.kind == "words"]
    if not starts:
        return []
    first = next((index for index in starts if index and every[index - 1].word in _ARTICLES), starts[0])
    phrase = list(
        takewhile(
            lambda token: token.kind == "words" or is_joining_word(token.word),
            every[first : first + _MOST_WORDS],
        )
    )
    while phrase[-1].kind != "words":
        phrase.pop()
    return phrase


def _is_quantity(mention: Mention, every: list[Token]) -> bool:
    """Whether the mention is a bare number, as in "for 3 days", and not a name, as in "Room 3"."""
    before = [token for token in every if token.end <= mention.start]
    return not any(map(str.isalpha, mention.text)) and not (before and before[-1].kind == "words")


def _with_its_noun(mention: Mention, every: list[Token], question: str) -> tuple[int, int]:
    """Returns the mention's span with its noun, as in "contract KT-12" or "the Aurora pump"."""
    before = [token for token in every if token.end <= mention.start][-2:]
    after = [token for token in every if token.start >= mention.end][:1]
    if before and before[-1].kind == "words" and (mention.kind == "code" or before[0].word in _ARTICLES):
        return before[-1].start, mention.end
    if (
        mention.after == "the"
        and after
        and after[0].kind == "words"
        and question[mention.end : after[0].start] == " "
    ):
        return mention.start, after[0].end
    return mention.start, mention.end
