"""FABRICATED_SOURCE: addresses, DOIs, papers, laws and citation numbers that no source has."""

import re
from collections.abc import Iterator
from functools import cached_property

import inference
from defense.hallucinations.answer import Reading
from defense.hallucinations.kinds import Hallucination, Pattern
from retrieval.text.language import detect_language
from retrieval.text.names import looks_translated
from retrieval.text.words import FUNCTION_WORDS, words
from verification.verifier.markup import cited_numbers

_NAME = r"[A-ZÀ-Ý][\w'’-]{1,30}"
_YEAR = r"(?:19|20)\d\d"
_AUTHORS = rf"{_NAME}(?:(?:[,;]| and| &| e) {_NAME}){{0,4}}(?: et al\.?)?"
_BODY = rf"{_NAME}(?: (?:(?:of|for|d[aeo]s?) )?{_NAME}){{0,5}}"
_STUDY = r"(?i:study|paper|survey|research|article|estudo|pesquisa|artigo|levantamento)"
_TITLE = rf"{_NAME}(?: (?:(?:of|for|at|on|and|d[aeo]s?|sobre) )?{_NAME}){{0,6}}"
_PUBLICATION = (
    r"(?:Handbook|Manual|Guide(?:lines)?|Report|Policy|Standard|Code|Charter|Protocol|Bulletin|Yearbook"
    r"|Guia|Relatório|Política|Norma|Regimento|Regulamento|Protocolo|Cartilha|Boletim|Anuário|Revista)"
)
_ATTRIBUTES = (
    r"(?i:according to|as per|(?:stated|reported|published|described|documented|set out|noted|cited)"
    r" (?:in|by)|source:|segundo|conforme|de acordo com|nos termos d[aeo]s?|fonte:"
    r"|(?:consta|publicad[oa]|previst[oa]|descrit[oa]) (?:n[ao]s?|em|pel[ao]s?))"
)
_ADDRESS = r"[^\s<>\"'()\[\]|]{0,500}[\w/]"
_DOI = re.compile(rf"(?i)(?:\b(?:https?://)?(?:dx\.)?doi\.org/|\bdoi: ?|\b)(?P<key>10\.\d{{4,9}}/{_ADDRESS})")
_URL = re.compile(
    r"(?i)(?<![\w@./-])(?:https?://(?:www\.)?|www\."
    r"|(?=(?:[\w-]{1,63}\.){1,6}(?:com|org|net|gov|edu|io|br|pt|uk|eu)\b(?![@-]))"
    r"|(?=(?:[a-z][\w-]{1,62}\.){1,6}[a-z]{2,12}/\w))"
    rf"(?P<key>{_ADDRESS})"
)
_NUMBERED = re.compile(
    r"(?:\b(?:(?i:lei(?: complementar| federal)?|decreto(?:-lei)?|portaria|resolução|súmula"
    r"|instrução normativa|medida provisória|regulamento|diretiva|law|decree|regulation|directive"
    r"|executive order|art(?:igo|icle)?s?\.?|section|seção|cláusula|clause"
    r"|of[ií]cio|circular|parecer|memorando|memo|despacho|acórdão|edital|norma"
    r"|nota técnica|emenda|deliberação"
    r"|resolution|ordinance|statute|ruling|bulletin|amendment|chapter|capítulo|annex|anexo|appendix|apêndice"
    r"|arxiv:?)|ISO|NBR|NR|RFC|RDC|ISBN|CFR|U\.?S\.?C\.?)|§)"
    r"(?: \((?:EU|UE|EC|CE)\))?[ -]?(?i:n[.º°o]{1,3} ?)?(?P<key>\d{1,6}(?:[./-]\d{1,6}){0,4})(?![\d%])"
)
# Matches a source's number with no word before it: in a heading, in "Articles 7 and 11", or a long one.
_BARE_NUMBER = re.compile(
    r"(?m)^[#* ]{0,8}(\d{1,3}(?:\.\d{1,3}){0,4})[.)º ]|(?<=[\dº°])(?:,| and| e| to| a) (\d{1,4})\b"
    r"|(?<![\d.])(\d[\d./-]{2,20}\d)"
)
_PART = re.compile(
    r"\b(?i:annex|anexo|appendix|apêndice|schedule|exhibit|chapter|capítulo|title|título|inciso)"
    r" (?P<key>[IVXL]{1,6}|[A-H])\b(?![-'’])"
)
_ACT = re.compile(
    rf"\b(?P<key>(?:{_NAME} (?:(?:and|of|with) )?){{1,6}}(?:Act|Regulations?|Directive|Convention)\b"
    rf"|(?:Lei|Estatuto|Código) (?:(?:d[aeo]s?|e) )?{_BODY}|{_BODY} v\. {_BODY})"
)
_PAPER = re.compile(
    rf"\((?P<key>{_AUTHORS},? {_YEAR})[a-z]?(?:, p\. ?\d{{1,4}})?\)"
    rf"|\b(?P<named>{_AUTHORS} \({_YEAR}\)|{_NAME} et al\b\.?(?:,? {_YEAR})?)"
)
_STUDY_BY = re.compile(
    rf"\b{_STUDY}(?: \w{{4,12}})? (?:by|from|in|d[aeo]|pel[ao]|n[ao]) (?:the "
    rf"|revista |journal )?(?P<key>{_BODY})"
    rf"|\b(?:[Aa]n?|[Tt]he) (?:{_YEAR} )?(?P<named>{_BODY}) {_STUDY}\b"
    rf"|\b(?:{_STUDY}|book|livro)(?: titled| entitled"
    rf"| intitulad[oa])?,? [\"“](?P<title>[^\"”\n]{{10,200}})[\"”]"
    rf"|\b(?P<authors>{_AUTHORS})(?:['’]s| [a-z]{{4,12}} in (?:their|his|her|an?)) {_YEAR} {_STUDY}\b"
    rf"|\b(?P<journal>(?:Journal of|Revista Brasileira de) {_BODY})"
)
_CREDITED = re.compile(
    rf"\b{_ATTRIBUTES} (?:(?:the|an?|[oa]s?) )?(?P<key>{_TITLE})"
    rf"|\b(?i:book|livro|magazine|revista|newspaper|jornal) (?P<title>{_TITLE})"
    rf"|(?<=[a-z,] )(?P<named>(?:{_TITLE} {_PUBLICATION}|{_PUBLICATION} (?:d[aeo]s? )?{_TITLE}))\b"
)
# Words for the given sources, as in "According to Passage 2". They name no publication.
_GIVEN = frozenset(
    words("passage passages source sources document context text trecho fonte documento texto")
)
_BRACKETS = re.compile(r"[\[【(][^\[\]【】()\n]{1,60}[\]】)]")
_FILLERS = FUNCTION_WORDS | {"et", "al", "according", "segundo", "conforme", "see"}


class _Known:
    def __init__(self, reading: Reading) -> None:
        self.text = "\n".join(f"{source.title}\n{source.text}" for source in reading.sources)
        self.asked, self.language = frozenset(words(reading.question)), reading.language
        self.sources = reading.sources
        self.lowered, self.words = self.text.lower(), frozenset(words(self.text))
        self.numbers = {_parts(found["key"]) for found in _NUMBERED.finditer(self.text)}
        self.numbers |= {_parts(found[found.lastindex or 0]) for found in _BARE_NUMBER.finditer(self.text)}

    def has_address(self, found: re.Match[str]) -> bool:
        address = found["key"].lower().rstrip("/")
        whole = rf"(?<![\w-]){re.escape(address)}(?![\w-]|\.\w)"
        return address in self.lowered and bool(re.search(whole, self.lowered))

    def has_number(self, found: re.Match[str]) -> bool:
        number, year = _parts(found["key"])
        return (
            (number, year) in self.numbers
            or (number, "") in self.numbers
            or (not year and number in self.undated)
        )

    @cached_property
    def undated(self) -> set[str]:
        return {number for number, _ in self.numbers}

    def has_names(self, found: re.Match[str]) -> bool:
        return set(words(found[found.lastgroup or 0])) - _FILLERS <= self.words

    def has_part(self, found: re.Match[str]) -> bool:
        return bool(re.search(rf"(?<!\w){found['key']}(?!\w)", self.text))

    def has_title(self, found: re.Match[str]) -> bool:
        """Whether the sources have the title. It may be reworded, so one unknown word in three is allowed."""
        named = set(words(found[found.lastgroup or 0])) - _FILLERS - _GIVEN
        unknown = named - self.words - self.asked
        if 3 * len(unknown) <= len(named) or self.has_other_language:
            return True
        return 3 * sum(not looks_translated(word, self.each_word_once) for word in unknown) <= len(named)

    @cached_property
    def has_other_language(self) -> bool:
        return any(detect_language(source.text) != self.language for source in self.sources)

    @cached_property
    def each_word_once(self) -> str:
        return " ".join(self.words)


_FORMS = {
    _DOI: _Known.has_address,
    _URL: _Known.has_address,
    _NUMBERED: _Known.has_number,
    _PART: _Known.has_part,
    _ACT: _Known.has_names,
    _PAPER: _Known.has_names,
    _STUDY_BY: _Known.has_names,
    _CREDITED: _Known.has_title,
}


def fabricated_sources(reading: Reading) -> Iterator[Hallucination]:
    yield from _citation_numbers(reading)
    known, unread = None, reading.unmarked
    for shape, is_known in _FORMS.items():
        for found in shape.finditer(unread):
            inference.check_time()
            known = known or _Known(reading)
            if not (is_known(known, found) or _only_echoes(reading, found)):
                instead = reading.says_instead(found.start())
                yield Pattern.FABRICATED_SOURCE.at(*found.span(), *instead)
        unread = shape.sub(lambda found: "\0" * len(found[0]), unread)


def _citation_numbers(reading: Reading) -> Iterator[Hallucination]:
    for mark in _BRACKETS.finditer(reading.answer):
        if any(not 1 <= number <= len(reading.sources) for number in cited_numbers(mark[0])):
            # A quotation may bring the source's own footnote with it.
            quoted = reading.answer[max(mark.start() - 12, 0) : mark.end()]
            if not any(quoted in source.text for source in reading.sources):
                yield Pattern.FABRICATED_SOURCE.at(*mark.span(), *reading.says_instead(mark.start()))


def _only_echoes(reading: Reading, found: re.Match[str]) -> bool:
    """Whether a known reference is only repeated outside any claim: "The sources don't mention Law 88"."""
    stated = any(claim.start <= found.start() < claim.end for claim in reading.claims)
    return not stated and reading.has(found[0], or_question=True)


def _parts(written: str) -> tuple[str, str]:
    """Splits a reference into number and two-digit year, so that "13.709/2018" equals "13709/18"."""
    number, _, year = re.sub(r"\.(?=\d{3}\b)", "", written).partition("/")
    return number, year[-2:]
