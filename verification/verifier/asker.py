"""What the question tells of the person asking, who is the only source for it."""

import re

from retrieval.text.literals import Kind, Literal, Quantity, comparable, extract
from retrieval.text.patterns import any_word
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import fold

_CLAUSE = re.compile(r"(?:[^,;.?!]|[,.](?=\d))+[,;.?!]?")
_OF_ONESELF = re.compile(
    any_word("i my we our eu meus? minhas? tenho estou sou fui fiz faco moro ganho trabalho [a-z]{3,}ei")
)
# What is asked, or was heard, is no fact.
_NO_FACT = re.compile(
    r"^\W*(?:(?:and|but|so|e|mas) )?"
    r"(?:can|could|may|do|does|did|am|is|are|will|would|should|must|have|posso|devo)\b|"
    + any_word(
        """heard told said says read think thought believe entitled
        ouvi li acho achei disse(?:ram)? falou direito"""
    )
)
_ASKS_LEAVE = re.compile(any_word("(?:can|may)_(?:i|we) eligible qualify posso podemos tenho_direito"))
_TO_THE_ASKER = re.compile(any_word("you your voce seus? suas?"))
_OPEN_QUESTION = re.compile(
    r"^\W*(?:\w+ )?"
    + any_word("wh(?:at|en|ere|o|om|ose|y|ich) how que qual quais quando onde quem como quant[oa]s?")
)


def own_figures(question: str, language: str) -> list[Literal]:
    """The figures in "I joined eight months ago", and not those in "Do I get 40 days?"."""
    return [
        literal
        for clause in _CLAUSE.findall(question)
        if _OF_ONESELF.search(folded := fold(clause))
        and not (_NO_FACT.search(folded) or clause.endswith("?"))
        for literal in extract(clause, language)
        if literal.kind is not Kind.NAME
    ]


def falls_short(question: str, own: Literal, rule: Literal) -> bool:
    """Whether the asker asks if they may, and their figure is on the wrong side of the rule's limit."""
    if not (isinstance(own.value, Quantity) and isinstance(rule.value, Quantity) and comparable(own, rule)):
        return False
    is_outside = (own.value.amount - rule.value.amount) * rule.value.bound.side < 0
    return is_outside and bool(_ASKS_LEAVE.search(fold(question)))


def addresses_asker(statement: str) -> bool:
    return bool(_TO_THE_ASKER.search(fold(statement)))


def last_question(text: str, language: str) -> str:
    sentences = [text[start:end] for start, end in sentence_spans(text, language)]
    asking = [each for each in sentences if each.endswith("?")] or sentences
    return f"{asking[-1].rstrip('?.! ')}?" if asking else ""


def asks_yes_or_no(question: str) -> bool:
    return bool(question) and not _OPEN_QUESTION.search(fold(question))
