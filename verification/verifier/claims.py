"""An answer, cut into the statements that have to be checked."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from retrieval.text import grammar
from retrieval.text.language import detect_language
from retrieval.text.literals import Conventions, Kind, Literal, conventions_of, extract, supports
from retrieval.text.references import points_back, without_connective
from retrieval.text.words import stems, words
from verification.verifier import asides, asker
from verification.verifier.layout import Block, Role, Sentence, introduces, read_blocks, read_sentences
from verification.verifier.markup import blank_marks, cited_numbers, plain
from verification.verifier.results import Evidence, Verdict
from verification.verifier.sources import Sources

_LONGEST_FRAGMENT, _LONGEST_BARE_REPLY = 6, 3  # words
_LONGEST_LEAD_IN = 200
_LONGEST_CLAIM = 600
_PIECE = re.compile(rf"(?s)\S.{{0,{_LONGEST_CLAIM}}}(?:$|(?=\s))|\S{{1,{_LONGEST_CLAIM}}}")
_LONGEST_SENTENCE = 2000  # finding the clauses of a longer one takes quadratic time, so it is cut first
_SOME = rf".{{1,{_LONGEST_SENTENCE}}}"
_STRETCH = re.compile(rf"(?s){_SOME}(?:\Z|(?<=[;,] ))|{_SOME}\s|{_SOME}")
_OPENS_WITH_REPLY = re.compile(r"[*_]*(?:yes|no|sim|n[aã]o)[*_]*(?=(?:[,;:]| ?[–—]| -) +\S)", re.IGNORECASE)
_REPLIES = {"yes", "sim", "no", "nao"}
_ANNOUNCES = re.compile(
    r"\b(?:here(?: is| are|['’]s)|follow(?:s|ing)?|steps|below|seguem?|seguintes?|a seguir|abaixo"
    r"|passos|aqui est)",
    re.IGNORECASE,
)
_FRAMING_WORDS = frozenset(
    stems(
        """here follow following steps step below answer question summary overview details note notes
        example main key points way ways several include includes information instructions brief need
        general sources references method option list differences value item description name type
        passage""",
        "en",
    )
    + stems(
        """aqui segue seguem seguinte seguintes seguir abaixo passos passo resposta pergunta resumo
        detalhes observação exemplo principais pontos formas inclui incluem informações instruções
        geral fontes referências opção lista diferenças valor item descrição nome tipo""",
        "pt",
    )
)


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    sentence: int
    statement: str  # readable alone: pronouns resolved, a list's lead-in added, attribution removed
    language: str
    cited: tuple[int, ...]
    quoted: tuple[Evidence, ...] = ()
    question: str = ""
    reply_at: int = 0  # a bare reply is stated after its question, and starts here
    told: tuple[Literal, ...] = ()  # the asker's own figures, if it speaks to them
    day_first: bool | None = None
    is_heading: bool = False  # it may only name a topic, so it counts only if it is false
    opens_sentence: bool = False  # a "Yes" before its reason, which is not counted when in doubt

    @property
    def is_reply(self) -> bool:
        return self.reply_at > 0

    @property
    def is_yes_or_no(self) -> bool:
        return self.is_reply and " ".join(words(self.statement[self.reply_at :])) in _REPLIES

    def counts_as(self, verdict: Verdict) -> bool:
        if self.is_heading:
            return verdict in (Verdict.CONTRADICTED, Verdict.UNVERIFIED)
        return not (self.opens_sentence and verdict is Verdict.UNSUPPORTED)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(stems(self.statement, self.language))

    @cached_property
    def literals(self) -> list[Literal]:
        text = asides.without_source_numbers(self.statement)
        return extract(text, self.language, Conventions(self.day_first))


def find_claims(answer: str, sources: Sources, question: str) -> list[Claim]:
    return _Reader(answer, sources, question).claims()


class _Reader:
    def __init__(self, answer: str, sources: Sources, question: str) -> None:
        self.answer, self.sources, self.question = answer, sources, plain(question)
        self.blanked = blank_marks(answer)
        self.language = detect_language(self.blanked)
        self.blocks = read_blocks(answer)
        self.sentences = read_sentences(answer, self.blocks, self.language)
        self.last_sentence = {sentence.block: sentence for sentence in self.sentences}
        self.parents = {block.parent for block in self.blocks}
        self.completed = {self.blocks[s.block].parent for s in self.sentences if self._is_fragment(s)}
        self.asked = frozenset(stems(self.question, self.language))
        self.asked_literals = extract(self.question, self.language)
        self.last_question = asker.last_question(self.question, self.language)[-_LONGEST_CLAIM:]
        self.told = tuple(asker.own_figures(self.question, self.language))
        self.subject = ""

    def claims(self) -> list[Claim]:
        own = conventions_of(self.blanked, self.language).day_first
        return [
            replace(claim, day_first=self.sources.day_first if own is None else own)
            for number, sentence in enumerate(self.sentences)
            for claim in self._of(number, sentence)
        ]

    def _of(self, number: int, sentence: Sentence) -> list[Claim]:
        block = self.blocks[sentence.block]
        cited = cited_numbers(self.answer[sentence.start : sentence.until])
        whole = Claim(sentence.start, sentence.end, number, sentence.reading, self.language, cited)
        lead_in = self._lead_in(block) if self._is_fragment(sentence) else ""
        if not lead_in and (quoted := self.sources.quoted(self.answer[sentence.start : sentence.end])):
            self.subject = grammar.subject(sentence.reading) or self.subject
            return [replace(whole, quoted=quoted)]
        if self._frames(sentence):
            return [replace(whole, is_heading=True)] if self._may_be_false(sentence) else []
        if block.role is Role.ROW and len(sentence.reading) <= _LONGEST_CLAIM:
            return [whole]
        claims = []
        opening_reply = _OPENS_WITH_REPLY.match(self.blanked, sentence.start, sentence.end)
        if opening_reply and asker.asks_yes_or_no(self.last_question):
            reply = plain(opening_reply[0]).capitalize()
            claims.append(
                self._with_question(
                    replace(whole, end=opening_reply.end(), statement=f"{reply}.", opens_sentence=True)
                )
            )
            rest = self.blanked[opening_reply.end() : sentence.end].lstrip(" ,;:–—-")
            sentence = replace(sentence, start=sentence.end - len(rest))
        spans = self._spans(sentence)
        setting = grammar.setting(_bare(sentence.reading)) if spans and spans[-1][0] != sentence.start else ""
        for (start, end), until in zip(
            spans, [*(start for start, _ in spans[1:]), sentence.until], strict=True
        ):
            statement = _bare(plain(self.answer[start:end]))
            if self._is_aside(statement):
                continue
            if start == sentence.start and grammar.has_verb(statement) and not points_back(statement):
                self.subject = grammar.subject(statement)
            else:
                statement = grammar.with_subject(statement, self.subject)
            opening = lead_in if start == sentence.start else setting
            statement = grammar.capitalized(opening + statement)
            own = cited_numbers(self.answer[start:until]) or cited
            claims.append(
                self._with_question(Claim(start, end, number, statement, self._language(statement), own))
            )
        return claims

    def _spans(self, sentence: Sentence) -> list[tuple[int, int]]:
        """Returns the spans of the sentence's clauses, cut to the length that the checker reads."""
        text = self.blanked[sentence.start : sentence.end]
        # A rule and the asker's own figure make one comparison.
        stated = extract(text, self.language) if self.told else []
        compares = any(supports(own, each) for own in self.told for each in stated)
        clauses = (
            (stretch.start() + start, stretch.start() + end)
            for stretch in _STRETCH.finditer(text)
            for start, end in grammar.clause_spans(stretch[0])
        )
        return [
            (piece.start(), piece.start() + len(piece[0].rstrip()))
            for start, end in ([(0, len(text))] if compares else clauses)
            for piece in _PIECE.finditer(self.blanked, sentence.start + start, sentence.start + end)
        ]

    def _language(self, statement: str) -> str:
        return detect_language(statement) if len(statement.split()) > _LONGEST_FRAGMENT else self.language

    def _is_fragment(self, sentence: Sentence) -> bool:
        """Whether this is a list item that says nothing without the words that introduce the list."""
        block, text = self.blocks[sentence.block], sentence.reading
        if block.role is not Role.ITEM or self.blanked[block.body : sentence.start].strip():
            return False
        return text[0].islower() or (len(text.split()) <= _LONGEST_FRAGMENT and not grammar.has_verb(text))

    def _lead_in(self, block: Block) -> str:
        if block.parent not in self.last_sentence:
            return ""
        lead_in = _bare(self.last_sentence[block.parent].reading).rstrip(":. ")
        return f"{lead_in}: " if 0 < len(lead_in) <= _LONGEST_LEAD_IN and not self._is_empty(lead_in) else ""

    def _is_empty(self, text: str) -> bool:
        return _FRAMING_WORDS.issuperset(stems(text, self.language))

    def _frames(self, sentence: Sentence) -> bool:
        """Whether this is a heading or a lead-in that only announces what is checked below it."""
        block, text = self.blocks[sentence.block], _bare(sentence.reading)
        leads_in = sentence is self.last_sentence[sentence.block] and introduces(self.answer, block)
        if not (leads_in or block.role in (Role.HEADING, Role.TABLE_HEADER)) or self._invents(text):
            return False
        if sentence.block in self.completed and len(text) <= _LONGEST_LEAD_IN:
            return True  # it is checked with its items
        terms = set(stems(asides.without_source_numbers(text), self.language)) - _FRAMING_WORDS - self.asked
        unknown = terms - self.sources.postings.keys()
        if not grammar.has_verb(text):
            return len(unknown) <= (len(terms) if block.role is Role.TABLE_HEADER else 2)
        return leads_in and (not terms or (len(unknown) <= 1 and bool(_ANNOUNCES.search(text))))

    def _may_be_false(self, sentence: Sentence) -> bool:
        """Whether this is a heading that adds a word of its own to a topic of the sources."""
        terms = set(stems(sentence.reading, self.language)) - _FRAMING_WORDS
        is_mixed = terms & self.sources.postings.keys() and terms - self.sources.postings.keys()
        return self.blocks[sentence.block].role is Role.HEADING and bool(is_mixed)

    def _is_aside(self, text: str) -> bool:
        if not words(text) or asides.is_courtesy(text):
            return True
        if asides.admits_ignorance(text):
            return not self._invents(text, may_echo=True)
        return asides.is_question(text) and not self._invents(text)

    def _invents(self, text: str, *, may_echo: bool = False) -> bool:
        """Whether the text holds a figure, a link or an unknown name, none of which may go unchecked."""
        for literal in extract(asides.without_source_numbers(text), self.language):
            if literal.kind is Kind.NAME:
                unknown = set(stems(" ".join(self.sources.vocabulary.unknown_words(literal)), self.language))
                if not literal.loose and unknown - self.asked - _FRAMING_WORDS:
                    return True
            elif not literal.loose:
                echoes = any(supports(asked, literal) for asked in self.asked_literals)
                if not (echoes and (may_echo or literal.kind in (Kind.NUMBER, Kind.CODE))):
                    return True
        return False

    def _with_question(self, claim: Claim) -> Claim:
        """Puts the question before a reply that says nothing without it, such as "No" or "45 days"."""
        said = claim.statement
        is_whole_answer = len(self.sentences) == 1 and claim.start == self.sentences[0].start
        is_bare = " ".join(words(said)) in _REPLIES or (
            is_whole_answer and len(said.split()) <= _LONGEST_BARE_REPLY and not grammar.has_verb(said)
        )
        if is_bare and self.last_question:
            claim = replace(claim, statement=f"{self.last_question} {said}", reply_at=len(self.last_question))
        told = self.told if claim.is_reply or asker.addresses_asker(said) else ()
        return replace(claim, question=self.question, told=told)


def _bare(text: str) -> str:
    return without_connective(asides.without_attribution(without_connective(text)))
