"""AGGREGATOR_BIAS: citing a copy, a forward or a digest though the original is among the sources."""

import re
from collections.abc import Iterator

from defense.hallucinations.answer import Line, Origin, Reading, share_in, terms_of
from defense.hallucinations.kinds import Hallucination, Pattern, Place
from retrieval.text import assertions, negation
from retrieval.text.document_kinds import FORWARD_PREFIX, QUOTED_MESSAGE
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
    originals = [number for number in range(len(reading.sources)) if number + 1 not in copies]
    for claim, line in reading.footings:
        if claim.cited and copies.issuperset(claim.cited) and claim.is_supported:
            lines = (each for number in originals for each in reading.lines(number))
            if original := next((each for each in lines if _says_the_same(each, claim, line, reading)), None):
                yield Pattern.AGGREGATOR_BIAS.at(
                    claim.start, claim.end, original.evidence, place=Place.INSTEAD
                )


def _is_copy(source: Origin) -> bool:
    opening = fold(f"{source.title}\n{source.text[:_OPENING]}")
    return source.is_quoted or bool(_LABEL.search(opening) or _PASSES_ON.search(opening))


def _says_the_same(original: Line, claim: CheckedClaim, copied: Line, reading: Reading) -> bool:
    same_language = original.language == reading.language
    stated = assertions.plainly(
        plain(claim.text if same_language else copied.text).rpartition(": ")[2], original.language
    )
    terms = terms_of(stated, original.language)
    if len(terms) < 2 or share_in(terms, original.terms) < _SAME_STATEMENT:
        return False
    theirs = extract(original.text, original.language)
    ours = [
        each for each in extract(stated, original.language) if not (each.loose and each.kind is Kind.NAME)
    ]
    agree = negation.denies(stated, original.language) == negation.denies(original.text, original.language)
    return agree and all(any(supports(said, each) for said in theirs) for each in ours)
