"""What a question about the conversation asks for."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from assistant.conversation import vocabulary as v
from assistant.conversation.vocabulary import has, plain, topic_words
from retrieval.text.literals.numbers import CARDINALS
from retrieval.text.patterns import any_of, any_word


class Wish(Enum):
    GREETING = auto()
    THANKS = auto()
    HELP = auto()
    COUNT = auto()
    LIST = auto()
    SUMMARY = auto()
    OWN_NAME = auto()
    QUESTION = auto()
    ANSWER = auto()
    SOURCE = auto()
    SHORTEN = auto()
    REWRITE = auto()


@dataclass(frozen=True)
class Request:
    wish: Wish
    position: int | None = None  # from 1, or from -1 for the last
    topic: tuple[str, ...] = ()
    step: int = 0  # -1 for the exchange before the one named, 1 for the one after
    count: int = 1  # 3 for "my last three questions"
    about_own_words: bool = False
    insists: bool = False  # the wording clearly names a topic, as in "about X"


_BY_ASSISTANT = (
    rf"\b(?:your|suas?|tuas?) (?:\w+ ){{0,2}}{v.MESSAGE}|{v.ANSWER}|\brespond\w+|\banswered\b"
    rf"|\b(?:you|voce) (?:\w+ ){{0,2}}(?:{v.SAID}|{v.SAY}|{v.DISSE})(?! (?:me )?(?:what|which|if|my|how)\b)"
)
_BY_ASKER = rf"{v.QUESTION}|{v.PERGUNTEI}|\b(?:i|eu) (?:\w+ ){{0,2}}(?:{v.SAID}|{v.SAY}|{v.DISSE}|pedi\b)"
_BY_BOTH = rf"{v.FALAMOS}|{v.CHAT}|{v.SUBJECT}|\b(?:we|a gente)\b"
_SEVERAL = any_word(
    """questions messages answers replies things topics subjects everything all so_far up_to_now until_now
    history perguntas duvidas topicos mensagens respostas coisas assuntos temas tudo ate_(?:aqui|agora)
    historico"""
)
_NAMES_A_TOPIC = (
    r"\b(?:about|regarding|sobre|respeito|did i|have i|eu (?:ja |te )?(?:disse|falei|passei|cheguei))\b"
    rf"|(?:{v.DISSE}|{v.PERGUNTEI}|{v.FALAMOS}) d[eoa]s?\b"
    r"|\b(?:did|have) (?:you|we) (?:\w+ )?(?:mention|discuss)"
)
_NUMBER = rf"({any_of(word for word, count in CARDINALS.items() if 2 <= count <= 9)}|[1-9])"
_TURN = f"(?:{v.QUESTION}|{v.ANSWER}|{v.MESSAGE})"


def read_request(question: str) -> Request:
    text = plain(question)
    if v.asks_what_it_does(text):
        return Request(Wish.HELP)
    if v.is_courtesy(text):
        return Request(Wish.THANKS if has(v.THANKS, text) else Wish.GREETING)
    topic, position = tuple(topic_words(text)), _position(text)
    several = re.search(rf"{v.ORDINAL} {_NUMBER} {_TURN}|\b{_NUMBER} {v.ORDINAL} {_TURN}", text)
    count = _number(several[1] or several[2]) if several else 1
    insists = bool(topic) and has(_NAMES_A_TOPIC, text)
    wish = _wish(text, narrowed=bool(insists or position))
    if wish is Wish.ANSWER and several:
        wish = Wish.SUMMARY
    step = _step(text, topic)
    about_own_words = wish is Wish.QUESTION and has(_BY_ASKER, text) and not step
    return Request(wish, position, topic, step, count, about_own_words, insists)


def _wish(text: str, narrowed: bool) -> Wish:
    whole = has(_SEVERAL, text) and not narrowed
    if has(rf"\b(?:how many|quant[ao]s) (?:{_TURN}|things|times|coisas|vezes)", text):
        return Wish.COUNT
    if has(v.OWN_NAME, text):
        return Wish.OWN_NAME
    if has(v.SOURCE, text) and not has(_BY_ASKER, text):
        return Wish.SOURCE
    if has(v.REWRITE, text) and not has(f"{v.SUMMARIZE}|{v.SHORTEN}|{v.QUESTION}", text):
        return Wish.REWRITE
    if has(f"{v.SUMMARIZE}|{v.SHORTEN}", text):
        if has(_BY_ASKER, text) and not has(_BY_ASSISTANT, text):
            return Wish.LIST
        of_all = whole or has(rf"{_BY_BOTH}|\brecap", text)
        return Wish.SUMMARY if of_all else Wish.SHORTEN
    if has(_BY_ASSISTANT, text):
        return Wish.SUMMARY if whole else Wish.ANSWER
    if has(f"{_BY_ASKER}|{v.MESSAGE}|{_BY_BOTH}", text):
        return Wish.LIST if whole else Wish.QUESTION
    return Wish.SUMMARY if whole else Wish.ANSWER


def _position(text: str) -> int | None:
    if has(any_word("first_time primeira_vez"), text):
        return None
    if ago := re.search(rf"\b{_NUMBER} {_TURN} (?:ago|back|atras)\b", text):
        return -_number(ago[1])
    if numbered := re.search(rf"{_TURN} (?:number |numero )?(\d{{1,3}})\b", text):
        return int(numbered[1]) or None
    return next((position for pattern, position in v.ORDINALS.items() if has(pattern, text)), None)


def _step(text: str, topic: tuple[str, ...]) -> int:
    """Returns -1 for "before X", 1 for "after X", and 0 without a topic, as in "what did I ask before?"."""
    named = re.search(r"\b(before|antes|after|depois) (.+)", text)
    if not named or not set(topic) & set(named[2].split()):
        return 0
    return -1 if named[1] in ("before", "antes") else 1


def _number(word: str) -> int:
    return CARDINALS.get(word) or int(word)
