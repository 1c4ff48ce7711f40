"""AGGREGATOR_BIAS: citing a copy, a forward or a digest though the original is among the sources."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import ceil

import inference
from defense.hallucinations.answer import Line, Origin, Reading, share_in, terms_of
from defense.hallucinations.kinds import Hallucination, Pattern, Place
from retrieval.text import assertions, negation
from retrieval.text.document_kinds import FORWARD_PREFIX, QUOTED_MESSAGE
from retrieval.text.language import LANGUAGES
from retrieval.text.literals import Kind, extract, supports
from retrieval.text.words import fold
from verification.verifier import CheckedClaim
from verification.verifier.markup import plain

_OPENING = 200
_LABEL = re.compile(
    rf"(?m)^\W{{0,20}}(?:(?:subject|assunto): )?(?:(?:{FORWARD_PREFIX}|tr) ?:|(?:copy of|copia d[aeo])\b"
    r"|(?:[\w'-]+ ){0,3}(?:digest|newsletter|round-?up|recap|clippings?|wrap-?up|in brief|in review|headlines"
    r"|tl;? ?dr|boletim|informativo|compilad[oa]|compilacao|coletanea|apanhado|resumao|giro d[aeo]|sinopse)\b"
    r"(?! (?:[a-z]+ ){0,2}(?:is|are|was|e|sao|foi|deve)\b)"
    r"|(?:weekly|monthly|daily|(?:this )?(?:week|month).s) (?:summary|highlights|news|bulletin)"
    r"|(?:summary|highlights|excerpts?|extracts?) (?:of|from) (?:the|this|last)\b|(?:resumo|trechos?) d[ao]\b"
    r"|(?:resumo|destaques|noticias|novidades) (?:semana(?:l|is)|mensa(?:l|is)|diario"
    r"|d[ao] (?:semana|mes|dia)))"
)
_PASSES_ON = re.compile(
    rf"{QUOTED_MESSAGE}|\b(?:(?:re-?post"
    r"|cross-?post)(?:ed|ing)"
    r"|(?:copied|pasted|reprinted|reproduced|republished|adapted|excerpted|quoted) from"
    r"|originally (?:posted|published)"
    r"|(?:copiad|colad|republicad|reproduzid|transcrit|adaptad)[oa] d[aeo]|publicad[oa] originalmente"
    r"|repass(?:ando|o (?:aqui|abaixo|[oa]))|encaminh(?:ando|o (?:aqui|abaixo|[oa]))"
    r"|colei|copiei|colando|transcrevo"
    r"|(?:forwarding|pasting|copying|quoting|sharing|relaying) (?:this|the|what|from|below)"
    r"|passing (?:\w+ )?(?:along|on)|as (?:reported|announced) (?:in|by)|conforme (?:divulgad|noticiad)o"
    r"|what (?:\w+ ){1,3}(?:sent|posted|wrote|announced)|o que (?:\w+ ){1,3}(?:mandou"
    r"|enviou|postou|divulgou))\b"
)
_SAME_STATEMENT = 0.75


def copies_cited(reading: Reading) -> Iterator[Hallucination]:
    copies = {number for number, source in enumerate(reading.sources, 1) if _is_copy(source)}
    originals = None
    for claim, line in reading.footings:
        if claim.cited and copies.issuperset(claim.cited) and claim.is_supported:
            originals = originals or _Originals(reading, copies)
            if original := originals.first_saying(claim, line):
                yield Pattern.AGGREGATOR_BIAS.at(
                    claim.start, claim.end, original.evidence, place=Place.INSTEAD
                )


def _is_copy(source: Origin) -> bool:
    opening = fold(f"{source.title}\n{source.text[:_OPENING]}")
    return source.is_quoted or bool(_LABEL.search(opening) or _PASSES_ON.search(opening))


class _Originals:
    """The sentences of the sources that are no copies, by their language and terms."""

    def __init__(self, reading: Reading, copies: set[int]) -> None:
        self._language = reading.language
        self._lines = [
            line for n in range(len(reading.sources)) if n + 1 not in copies for line in reading.lines(n)
        ]
        self._with_term: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, line in enumerate(self._lines):
            for term in line.terms:
                self._with_term[line.language, term].append(place)

    def first_saying(self, claim: CheckedClaim, copied: Line) -> Line | None:
        found = (
            self._first(claim.text if each == self._language else copied.text, each) for each in LANGUAGES
        )
        places = [place for place in found if place is not None]
        return self._lines[min(places)] if places else None

    def _first(self, text: str, language: str) -> int | None:
        stated = assertions.plainly(plain(text).rpartition(": ")[2], language)
        if len(terms := terms_of(stated, language)) < 2:
            return None
        ours = [each for each in extract(stated, language) if not (each.loose and each.kind is Kind.NAME)]
        # A sentence with enough of the terms has at least one of the rarest.
        holders = sorted((self._with_term.get((language, term), []) for term in terms), key=len)
        rarest = holders[: len(terms) - ceil(_SAME_STATEMENT * len(terms)) + 1]
        for place in sorted(set().union(*rarest)):
            inference.check_time()
            line = self._lines[place]
            if (
                share_in(terms, line.terms) >= _SAME_STATEMENT
                and all(any(supports(said, each) for said in line.literals) for each in ours)
                and negation.denies(stated, language) == negation.denies(line.text, language)
            ):
                return place
        return None
