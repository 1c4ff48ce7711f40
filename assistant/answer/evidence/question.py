"""What a question asks for, and the particulars that an answer has to be about."""

import re
from dataclasses import dataclass

from retrieval.search.query import Query
from retrieval.text.literals import Date, Kind, Literal, extract
from retrieval.text.questions import QUESTION_WORD
from retrieval.text.terms import identifiers
from retrieval.text.words import fold, words

_AMOUNTS = frozenset({Kind.NUMBER, Kind.MONEY, Kind.PERCENT, Kind.DURATION, Kind.MEASURE})
_MOMENTS = frozenset({Kind.DATE, Kind.TIME})
# Question patterns, with the kinds of literal that answer each. The first match wins.
_EXPECTED = [
    (r"what time|que horas|qual (e )?o horario", frozenset({Kind.TIME})),
    (
        r"how (long|often|soon|old|quickly|frequently)|quanto tempo"
        r"|quant[oa]s (dias|horas|meses|anos|minutos)"
        r"|how many (days|hours|months|years|weeks|minutes)|(que|qual( e)? a) (frequencia|duracao)"
        r"|qual (e )?o prazo|what is the deadline",
        _MOMENTS | {Kind.DURATION, Kind.NUMBER},
    ),
    (
        r"(what|which) (year|date|day|month|century|decade)"
        r"|(que|qual( e)?( [oa])?) (ano|data|dia|mes|seculo)",
        _MOMENTS | {Kind.NUMBER},
    ),
    (r"^(\w+ ){0,2}(when|quando)|(when|quando)\W*$", _MOMENTS | {Kind.DURATION}),
    (
        r"(how much|what|quanto) (\w+ ){0,6}"
        r"(costs?|charged?|paid|pays?|custa\w*|custou|paga\w*|pago|cobra\w*)\W*$"
        r"|quanto (\w+ )?(custa\w*|custou)|(what|qual) (\w+ ){0,3}(price|rent|salary|preco|aluguel|salario)",
        frozenset({Kind.MONEY, Kind.PERCENT}),
    ),
    (
        r"how (many|much|far|big|large|high|tall|heavy)|quant[oa]s?|percent\w*|porcentagem"
        r"|(what|qual) (\w+ ){0,4}(price|cost|fee|rate|amount|budget|limit|revenue|salary|capacity"
        r"|preco|valor|custo|taxa|tarifa|orcamento|limite|receita|salario|capacidade|multa)",
        _AMOUNTS,
    ),
    (r"^(\w+ ){0,2}(who|whom|quem)|(who|whom|quem)\W*$", frozenset({Kind.NAME})),
]
_PATTERNS = [(re.compile(rf"\b(?:{pattern})(?!\w)"), kinds) for pattern, kinds in _EXPECTED]
# Matches a number used as an identifier, as in "order 88213", but not a year or a round amount.
_LONG_NUMBER = re.compile(r"(?<![\w.,$/-])(?!(?:1\d|20)\d\d\b)\d{4,}(?<!00)(?![\w/-]|[.,]\d)")
_SHOUTED = 0.7
_ASKS = rf"{QUESTION_WORD}|can|posso"
_CLAUSES = re.compile(rf"(?<=[.!?;,])\s+|\s+(?=(?:{_ASKS})\b)", re.IGNORECASE)
_OF_THE_ASKER = re.compile(r"\b(?:i|im|my|eu|meus?|minhas?|sou|estou|vou|moro|trabalho|tenho|fui)\b")
_FORMAL = re.compile(r"[A-ZÀ-Ý][^.?!]*\?")
_FIRST_PERSON = frozenset({"i", "my", "we", "eu", "meu", "minha", "posso"})
_WANTS_ALL = re.compile(
    r"\b(?:how (?:do|to|can|should)|what (?:do|should) i|what to|steps?|list|all|what are|which (?:\w+ )?are"
    r"|what (?:\w+ )?\w+s (?:do|are|can)|como(?! e )"
    r"|o que (?:fa[cz]|preciso|devo)\w*|passos?|etapas|liste|lista|quais)\b"
)


@dataclass(frozen=True)
class Asked:
    query: Query
    expects: frozenset[Kind]  # the kinds of literal that an answer would have; empty for any
    names: frozenset[str]  # folded words
    codes: frozenset[str]
    dates: tuple[Date, ...]
    in_passing: frozenset[str]  # names and codes that appear only in what the asker says about themselves
    wants_all: bool  # it asks for a whole list or procedure
    is_formal: bool  # one well-formed sentence, in which the asker does not appear


def read_question(query: Query) -> Asked:
    folded = fold(query.text)
    expects = next((kinds for pattern, kinds in _PATTERNS if pattern.search(folded)), frozenset())
    # Capitals mark names only where the question is not all in capitals.
    tokens = [token for token in query.text.split() if len(token) > 3]
    shouted = len(tokens) > 3 and sum(token[0].isupper() for token in tokens) > _SHOUTED * len(tokens)
    every = [literal for literal in extract(query.text, query.language) if not literal.loose]
    asking = _asking_part(query.text)
    literals = [literal for literal in every if literal.text in asking]
    names = set() if shouted else _names(literals)
    coded = ["".join(words(each.text)) for each in literals if each.kind == Kind.CODE]
    codes = frozenset(identifiers(asking) + coded + _LONG_NUMBER.findall(fold(asking)))
    return Asked(
        query,
        expects,
        names=frozenset(names & {keyword.text for keyword in query.keywords}),
        codes=codes,
        dates=tuple(each.value for each in literals if isinstance(each.value, Date)),
        in_passing=frozenset(_names(every).union(identifiers(query.text)) - names - codes),
        is_formal=bool(_FORMAL.fullmatch(query.text)) and _FIRST_PERSON.isdisjoint(words(query.text)),
        wants_all=bool(_WANTS_ALL.search(folded)),
    )


def _asking_part(question: str) -> str:
    """Drops opening clauses about the asker, as in "I fly to Denver on Monday, what is the allowance?"."""
    *earlier, last = _CLAUSES.split(question)
    asks = re.compile(rf"^(?:{_ASKS})\b|\?")
    own = [
        n
        for n, clause in enumerate(map(fold, earlier))
        if _OF_THE_ASKER.search(clause) and not asks.search(clause)
    ]
    return " ".join([*(clause for n, clause in enumerate(earlier) if n not in own), last])


def _names(literals: list[Literal]) -> set[str]:
    """Returns the words of the names, except short initials ("PTO", "RH"), which mean everyday things."""
    named = (each.text for each in literals if each.kind == Kind.NAME)
    return {word for name in named if not (name.isupper() and len(name) <= 3) for word in words(name)}
