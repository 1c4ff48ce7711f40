"""A chunk's sentences as things that another source can confirm or deny."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from retrieval.models import Chunk
from retrieval.text import assertions, grammar
from retrieval.text.grammar import clause_spans, has_verb, setting
from retrieval.text.literals import Kind, Literal, Quantity, comparable, extract
from retrieval.text.references import points_back
from retrieval.text.words import STOP_WORDS, fold, stems, words

_SILENT_KINDS = ("heading", "header", "signature", "quoted")
_FEWEST_WORDS = 3
_TERM_LENGTH = 5
_LIST_MARK = re.compile(r"(?:\d{1,2}[.)]|[-*•>]+) ")
_PREAMBLE = re.compile(r"(?:[^\s:;]+ ){2,}[^\s:;]+: (?=(?:\S+ ){4})")
# A page's settings, or a bare path.
_FRONT_MATTER = re.compile(r"[a-z_]+: .*\b[a-z_]+:|\S*/\S*$", re.DOTALL)
_PAUSE = re.compile(r"[,;] ")
_CHANGE = re.compile(r" (?:from|de) $")


@dataclass(frozen=True)
class Source:
    """The chunk around a statement."""

    context: str  # title and headings
    text: str
    opening: str  # its first statement, which often names the subject of the others
    language: str
    is_meeting: bool = False

    @property
    def headings(self) -> list[str]:
        """The title, and then each heading down to the nearest."""
        return self.context.split(" > ")

    def literals_in(self, text: str) -> list[Literal]:
        return extract(text, self.language)


@dataclass(frozen=True)
class Statement:
    number: int  # of the sentence in its chunk
    written: str
    text: str  # what it asserts
    antecedent: str  # the sentence that it points back to, or the question that it answers
    source: Source = field(repr=False)

    @property
    def language(self) -> str:
        return self.source.language

    @cached_property
    def spelled(self) -> str:
        """The words that it asserts, each between spaces."""
        return f" {' '.join(words(self.text))} "

    @cached_property
    def as_written(self) -> list[str]:
        return words(self.written)

    @cached_property
    def literals(self) -> list[Literal]:
        return extract(self.text, self.language)

    @cached_property
    def figures(self) -> list[Literal]:
        named = (Kind.NAME, Kind.CODE)
        found = [
            each
            for each in self.literals
            if (each.kind not in named or each.text[0] in "+(0123456789")
            and each.text.lower() not in ("um", "uma", "one")
        ]
        stated = [each for each in found if not self._is_label(each)]
        return stated if any(not each.loose for each in stated) else found

    def _is_label(self, figure: Literal) -> bool:
        """Whether a small number only labels something, as the 3 does in "room 3 closes in May"."""
        before, after = words(self.text[: figure.start])[-1:], words(self.text[figure.end :])[:1]
        is_small = figure.kind is Kind.NUMBER and figure.text.isdigit() and len(figure.text) <= 2
        if not (is_small and before and isinstance(figure.value, Quantity)):
            return False
        common = STOP_WORDS[self.language]
        counts_something = after and after[0].endswith("s") and after[0] not in common
        return before[0] not in common and not counts_something

    def gist(self, figure: Literal | None = None) -> str:
        """Returns the figure's clause, or else the first, without its preamble and trailing remarks."""
        return self._clause_of(figure) if figure else self._first_clause

    @cached_property
    def _first_clause(self) -> str:
        return self._clause_of(None)

    def _clause_of(self, figure: Literal | None) -> str:
        text, at = self.text, figure.start if figure else 0
        start, end = next(span for span in clause_spans(text) if at < span[1])
        opening = setting(text) if start else ""
        if (preamble := _PREAMBLE.match(text, start)) and (not figure or preamble.end() <= at):
            start = preamble.end()
        for pause in _PAUSE.finditer(text, max(start, figure.end if figure else 0), end):
            said = text[start : pause.start()]
            fewest = 4 if pause[0] == "; " else 5
            is_whole = len(said.split()) >= fewest and (
                has_verb(said) or (figure and not setting(text[start:]))
            )
            if is_whole and not assertions.NARROWING.match(text, pause.start()):
                return f"{opening}{said}."
        return opening + text[start:end]

    @property
    def question(self) -> str:
        """The question that this statement answers, or ""."""
        return self.antecedent if assertions.ASKING.search(self.antecedent) else ""

    @cached_property
    def embedded(self) -> str:
        """The text to embed. A reply that repeats few of its question's words has the question put first."""
        return f"{self.question} {self.text}" if self._leans_on_question else self.text

    @cached_property
    def _leans_on_question(self) -> bool:
        asked = terms_of(self.question, self.language)
        return bool(asked) and 2 * len(asked & self._own_terms) <= len(asked)

    @property
    def in_context(self) -> str:
        return " ".join(
            filter(None, (self.source.context and f"{self.source.context}.", self.antecedent, self.text))
        )

    @cached_property
    def terms(self) -> frozenset[str]:
        """The statement's terms without its figures. A very short reply also has its question's terms."""
        is_bare = self._leans_on_question and len(self._own_terms) < _FEWEST_WORDS
        return self._own_terms | terms_of(self.question, self.language) if is_bare else self._own_terms

    @cached_property
    def _own_terms(self) -> frozenset[str]:
        text = self.text
        for figure in reversed(self.figures):
            text = f"{text[: figure.start]} {getattr(figure.value, 'counted', '')} {text[figure.end :]}"
        return terms_of(text, self.language)

    @cached_property
    def is_past(self) -> bool:
        return bool(grammar.PAST.search(fold(self.text)))


@lru_cache(maxsize=1024)
def terms_of(text: str, language: str) -> frozenset[str]:
    return frozenset(term[:_TERM_LENGTH] for term in stems(text, language))


def statements_of(chunk: Chunk) -> dict[int, Statement]:
    """Returns statements by sentence number. Headings, questions, greetings and mail headers are skipped."""
    source = Source(chunk.topic_line, chunk.text, "", chunk.language, chunk.document.is_meeting)
    sentences = tuple((chunk.text[each.start : each.end], each.kind) for each in chunk.sentences)
    return dict(_statements(source, sentences, chunk.document.source_type == "chat"))


@lru_cache(maxsize=512)  # a chunk is the neighbour of many others
def _statements(
    source: Source, sentences: tuple[tuple[str, str], ...], is_chat: bool
) -> dict[int, Statement]:
    written, language = [text for text, _ in sentences], source.language
    is_dialogue = is_chat or _has_returning_speaker(written)
    asserted, questions = {}, {}
    for number, (text, kind) in enumerate(sentences):
        spoken = text.removeprefix(assertions.speaker(text)) if is_dialogue else text
        unmarked = spoken[mark.end() :] if (mark := _LIST_MARK.match(spoken)) else spoken
        plain = _without_former_figures(assertions.plainly(unmarked, language), language)
        silent = kind in _SILENT_KINDS or text.endswith((":", ","))
        silent = silent or bool(_FRONT_MATTER.match(unmarked))
        is_reply = number - 1 in questions and any(map(str.isdigit, plain))
        if assertions.ASKING.search(text):
            questions[number] = plain
        elif (
            not silent
            and (is_reply or len(words(plain)) >= _FEWEST_WORDS)
            and not assertions.ABOUT_ITSELF.match(plain)
        ):
            asserted[number] = plain[0].upper() + plain[1:]
    source = replace(source, opening=next(iter(asserted.values()), ""))

    def antecedent(number: int) -> str:
        before = asserted.get(number - 1, "") if points_back(asserted[number]) else ""
        return questions.get(number - 1, before)

    return {n: Statement(n, written[n], text, antecedent(n), source) for n, text in asserted.items()}


def _has_returning_speaker(sentences: list[str]) -> bool:
    speakers = [label for sentence in sentences if (label := assertions.speaker(sentence))]
    return 1 < len(set(speakers)) < len(speakers) and not any(";" in sentence for sentence in sentences)


def _without_former_figures(text: str, language: str) -> str:
    """Drops a figure that no longer holds, such as the 40% of "rose from 40% to 70%"."""
    literals = [each for each in extract(text, language) if each.kind is not Kind.NAME]
    for literal, following in zip(literals, [*literals[1:], None], strict=False):
        before, after = text[: literal.start], text[literal.end :]
        has_rival = any(other is not literal and comparable(other, literal) for other in literals)
        if has_rival and (former := assertions.FORMER.search(before)):
            return before[: former.start()].rstrip(",") + after.removeprefix(")")
        joint = text[literal.end : following.start] if following else ""
        changes = joint == " para " or (joint == " to " and grammar.PAST.search(before))
        if has_rival and changes and (change := _CHANGE.search(before)):
            return before[: change.start()] + after
    return text
