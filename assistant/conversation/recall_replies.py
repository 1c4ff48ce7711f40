"""Answers about the conversation, from its messages alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

import inference
from assistant.answer.types.reply import Reply, Turn
from assistant.conversation import vocabulary as v
from assistant.conversation.exchanges import Exchange, about, exchanges_of
from assistant.conversation.phrases import say
from assistant.conversation.recall_requests import Request, Wish, read_request
from assistant.conversation.recollection import Recollection, sentences_of
from assistant.conversation.route_cues import is_bare_position
from retrieval.text.courtesies import language_of_courtesy
from retrieval.text.language import detect_language
from verification.models import Answer, Citation, Review
from verification.verifier.markup import without_marks

_MOST_LISTED = 20
_LONGEST_LISTED = 200
_LONG_ANSWER = 300
_SENTENCES_COMPARED = 12
_INTRODUCTION = r"\b(?:my name|i am|i m|this is|call me|meu nome|me chamo|sou|aqui e)\b"
_BARE_REQUEST = {"pt": r"ajuda|me ajud|repet[ei]|repita", "en": r"help|repeat|shorte|tl|pardon|recap\b"}


@dataclass(frozen=True)
class Recalled:
    reply: Reply
    language: str
    recollection: Recollection  # to attach to the answer once that is stored


def recall(question: str, history: Sequence[Turn]) -> Recalled:
    exchanges = exchanges_of(history)
    writer = _Writer(_language(question), exchanges)
    status = writer.answer(_request(question, exchanges), counts_messages=v.has(v.MESSAGE, v.plain(question)))
    out, language = writer.out, writer.language
    notes = [*writer.notes, *(note for earlier in out.repeated for note in earlier.notes)]
    if out.unverified:
        notes.append(say("unverified", language))
    # Repeating something makes it no more certain than it was.
    sure = 0 if out.unverified or status == Answer.Status.ABSTAINED else 1
    reply = Reply(
        status,
        out.text,
        route=Answer.Route.CONVERSATION,
        confidence=min([sure, *(earlier.raw_confidence for earlier in out.repeated)]),
        factuality=min((earlier.factuality for earlier in out.repeated), default=0),
        notes=list(dict.fromkeys(notes)),
    )
    return Recalled(reply, language, out)


def _language(question: str) -> str:
    """Detects the language, trying known phrases first for a word or two, too few for the detector."""
    text = v.plain(question)
    if len(text.split()) <= 2:
        if language := language_of_courtesy(text):
            return language
        for language, pattern in _BARE_REQUEST.items():
            if re.match(pattern, text):
                return language
    return detect_language(question)


def _request(question: str, exchanges: list[Exchange]) -> Request:
    request = read_request(question)
    if not is_bare_position(question):
        return request
    # "And the second?" asks for the same thing as the question before it.
    before = next((each.question for each in reversed(exchanges) if not is_bare_position(each.question)), "")
    return Request(read_request(before[: v.LONGEST_ABOUT_CONVERSATION]).wish, request.position)


class _Writer:
    def __init__(self, language: str, exchanges: list[Exchange]) -> None:
        self.language, self.exchanges = language, exchanges
        self.out = Recollection()
        self.notes: list[str] = []

    def answer(self, request: Request, counts_messages: bool) -> Answer.Status:
        if request.wish in (Wish.GREETING, Wish.THANKS, Wish.HELP):
            return self._say(request.wish.name.lower())
        if request.wish is Wish.OWN_NAME:
            return self._introduction()
        asked = [
            each for each in self.exchanges if each.question and (counts_messages or not each.is_courtesy)
        ]
        if request.wish is Wish.COUNT:
            return self._say("count", count=len(asked))
        if request.wish in (Wish.ANSWER, Wish.SOURCE, Wish.SHORTEN, Wish.REWRITE) and not asked:
            asked = self.exchanges
        if not asked:
            return self._decline("empty")
        on_topic = [each for each in asked if not each.is_aside] or asked
        if request.count > 1:
            chosen = asked[: request.count] if request.position == 1 else asked[-request.count :]
            return self._list(chosen, with_answers=request.wish is Wish.SUMMARY)
        if request.wish is Wish.LIST:
            return self._list(asked)
        if request.wish is Wish.SUMMARY:
            return self._list(on_topic, with_answers=True)
        meant = _meant(request, asked, on_topic)
        if not meant:
            self._list(on_topic, lead="too_few" if request.position and not request.topic else "not_found")
            return Answer.Status.ABSTAINED
        if request.wish is Wish.QUESTION:
            phrase = "you_asked" if meant.question.endswith("?") else "you_wrote"
            return self._say(phrase, text=without_marks(meant.question))
        return self._earlier_answer(request, meant)

    def _earlier_answer(self, request: Request, exchange: Exchange) -> Answer.Status:
        wish, turn = request.wish, exchange.reply
        if not turn:
            return self._decline("no_answer")
        if _is_withheld(turn):
            return self._decline("outdated" if turn.is_outdated else "with_reviewer")
        if wish is Wish.SOURCE:
            return self._sources(turn)
        only = _main_sentence(exchange) if wish is Wish.SHORTEN else None
        if wish is Wish.ANSWER:
            named = exchange.question and (request.topic or exchange is not self.exchanges[-1])
            lead = "answer_to" if named else "answer_was"
        else:
            lead = "shortened" if only else "cannot_shorten" if wish is Wish.SHORTEN else "cannot_rewrite"
        self._say(lead, text=_brief(exchange.question))
        self.out.write("\n\n")
        self.out.repeat(turn, only)
        if turn.answer and turn.answer.status != Answer.Status.ANSWERED:
            return Answer.Status.PARTIAL if self.out.claims else Answer.Status.ABSTAINED
        return Answer.Status.PARTIAL if lead.startswith("cannot") else Answer.Status.ANSWERED

    def _sources(self, turn: Turn) -> Answer.Status:
        if not (turn.answer and turn.answer.citations.filter(use=Citation.Use.CITED).exists()):
            return self._decline("no_sources")
        self._say("sources")
        self.out.name_sources(turn.answer)
        return Answer.Status.ANSWERED

    def _introduction(self) -> Answer.Status:
        for exchange in self.exchanges:
            if v.has(_INTRODUCTION, v.plain(exchange.question)) and not exchange.is_aside:
                return self._say("you_wrote", text=without_marks(exchange.question))
        return self._decline("no_name")

    def _list(self, exchanges: list[Exchange], with_answers: bool = False, lead: str = "") -> Answer.Status:
        self._say(lead or ("summary" if with_answers else "questions"))
        self.out.write("\n")
        if len(exchanges) > _MOST_LISTED:
            self.notes.append(say("only_latest", self.language, shown=_MOST_LISTED, count=len(exchanges)))
        for number, exchange in list(enumerate(exchanges, 1))[-_MOST_LISTED:]:
            self.out.write(f"\n{number}. “{_brief(exchange.question)}”")
            if with_answers and exchange.reply and not _is_withheld(exchange.reply):
                self.out.write(" — ")
                self.out.repeat(
                    exchange.reply, _main_sentence(exchange) if len(exchange.said) > _LONG_ANSWER else None
                )
        return Answer.Status.ANSWERED

    def _say(self, phrase: str, **values: object) -> Answer.Status:
        self.out.write(say(phrase, self.language, **values))
        return Answer.Status.ANSWERED

    def _decline(self, phrase: str) -> Answer.Status:
        self._say(phrase)
        return Answer.Status.ABSTAINED


def _meant(request: Request, asked: list[Exchange], on_topic: list[Exchange]) -> Exchange | None:
    if request.topic and not (request.position and not request.step and request.position > 0):
        texts = [f"{each.question} {each.said}" for each in on_topic]
        if request.about_own_words:
            texts = [each.question for each in on_topic]
        if (found := about(request.topic, texts)) is not None:
            index = found + request.step
            return on_topic[index] if 0 <= index < len(on_topic) else None
        # In "rewrite that for a child" the extra words are no topic, so finding nothing is not a failure.
        if request.insists and not request.position:
            return None
    if request.wish is not Wish.QUESTION:
        asked = [each for each in asked if not _is_repetition(each)] or asked
    position = request.position or -1
    if request.wish is Wish.QUESTION and not request.position:
        asked = on_topic
    return asked[position - 1 if position > 0 else position] if abs(position) <= len(asked) else None


def _is_repetition(exchange: Exchange) -> bool:
    repeats = (Wish.ANSWER, Wish.SOURCE, Wish.SHORTEN, Wish.REWRITE)
    return exchange.is_aside and read_request(exchange.question).wish in repeats


def _is_withheld(turn: Turn) -> bool:
    if not turn.answer:
        return False
    overruled = turn.answer.reviews.filter(status__in=[Review.Status.REJECTED, Review.Status.EDITED])
    return turn.is_outdated or turn.answer.status == Answer.Status.HELD or overruled.exists()


def _main_sentence(exchange: Exchange) -> list[int] | None:
    """Returns the index of the sentence that best answers, in a list, or None if there is only one."""
    spans = sentences_of(exchange.said)[:_SENTENCES_COMPARED]
    if len(spans) < 2:
        return None
    logits = inference.rerank(
        exchange.question[:_LONG_ANSWER], [exchange.said[a:b][:_LONG_ANSWER] for a, b in spans]
    )
    return [logits.index(max(logits))]


def _brief(question: str) -> str:
    text = without_marks(question[: 2 * _LONGEST_LISTED])
    return shorten(text, _LONGEST_LISTED, placeholder="…")
