"""An answer, cut into the statements that have to be checked."""

import re
from dataclasses import dataclass, replace

from retrieval.text import grammar
from retrieval.text.language import detect_language
from retrieval.text.literals import Kind, extract, supports
from retrieval.text.references import points_back, without_connective
from retrieval.text.words import stems, words
from verification.verifier import asides
from verification.verifier.layout import Block, Role, Sentence, introduces, read_blocks, read_sentences
from verification.verifier.markup import blank_marks, cited_numbers, plain
from verification.verifier.names import unknown_words
from verification.verifier.passages import Sources
from verification.verifier.results import Evidence

_LONGEST_FRAGMENT = 6
_LONGEST_LEAD_IN = 200
_LONGEST_CLAIM = 600
_PIECE = re.compile(rf"(?s)\S.{{0,{_LONGEST_CLAIM}}}(?:$|(?=\s))|\S{{1,{_LONGEST_CLAIM}}}")
_YES, _NO = {"yes", "sim"}, {"no", "nao"}
_DENIAL = {"en": "It is not true that", "pt": "Não é verdade que"}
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
        self.subject = ""

    def claims(self) -> list[Claim]:
        return [
            claim for number, sentence in enumerate(self.sentences) for claim in self._of(number, sentence)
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
            return []
        if block.role is Role.ROW and len(sentence.reading) <= _LONGEST_CLAIM:
            return [whole]
        claims = []
        spans = self._spans(sentence)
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
            opening = lead_in if start == sentence.start else grammar.setting(_bare(sentence.reading))
            statement = grammar.capitalized(self._as_reply(opening + statement))
            own = cited_numbers(self.answer[start:until]) or cited
            claims.append(Claim(start, end, number, statement, self._language(statement), own))
        return claims

    def _spans(self, sentence: Sentence) -> list[tuple[int, int]]:
        """Returns the spans of the sentence's clauses, cut to the length that the entailment model reads."""
        return [
            (piece.start(), piece.start() + len(piece[0].rstrip()))
            for start, end in grammar.clause_spans(self.blanked[sentence.start : sentence.end])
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
                unknown = set(stems(" ".join(unknown_words(literal, self.sources)), self.language))
                if not literal.loose and unknown - self.asked - _FRAMING_WORDS:
                    return True
            elif not literal.loose:
                echoes = any(supports(asked, literal) for asked in self.asked_literals)
                if not (echoes and (may_echo or literal.kind in (Kind.NUMBER, Kind.CODE))):
                    return True
        return False

    def _as_reply(self, statement: str) -> str:
        """Expands a bare "Yes" or "No" into a statement of what the question asked."""
        reply, asked = " ".join(words(statement)), self.question[-_LONGEST_CLAIM:].rstrip("? ")
        if asked and reply in _YES:
            return f"{asked}."
        if asked and reply in _NO:
            return f"{_DENIAL[self.language]} {asked[0].lower()}{asked[1:]}."
        return statement


def _bare(text: str) -> str:
    return without_connective(asides.without_attribution(without_connective(text)))
