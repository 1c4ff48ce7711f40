"""SKIPPED_STEPS: an answer that goes through a source's procedure and misses a step."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

import inference
from defense.hallucinations.answer import Line, Reading, is_quotation, terms_of
from defense.hallucinations.kinds import Hallucination, Pattern, Place
from defense.hallucinations.procedures import Procedure, procedures
from retrieval.text.words import fold
from verification.verifier import CheckedClaim, Verdict

_ASKS_HOW = re.compile(
    r"\bhow (?:do|does|can|should|to|is|are)\b|\b(?:steps|procedure|process|instructions)\b"
    r"|\bwhat (?:do|should|must) (?:i|we) do\b|\bcomo\b|\b(?:passos"
    r"|passo a passo|etapas|procedimento|processo)\b"
    r"|\bo que (?:\w+ )?(?:fazer|faco)\b"
)
_ASKS_WHAT_TO_DO = re.compile(
    r"\bhow (?:to|\w+ (?:i|we|you|one))\b|\b(?:steps|procedure|passos|etapas|procedimento)\b"
    r"|\bwhat (?:do|should|must) (?:i|we) do\b|\bo que (?:\w+ )?(?:fazer|faco)\b"
    r"|\bcomo (?:eu |se )?(?!e\b|sao\b|esta|funciona)"
)
_ASKS_FOR_PART = re.compile(
    r"\b(?:first|last|next|final|second|third|after|before|primeir[oa]s?|ultim[oa]s?|proxim[oa]s?|segund[oa]"
    r"|depois|antes|apos)\b|\b(?:step|passo|etapa)s? \d"
)
_ASKS_FOR_ALL = re.compile(r"\b(?:steps|passos|passo a passo|etapas)\b")
_SEQUENCE = re.compile(
    r"\b(?:first|next|then|finally|lastly|primeiro|em seguida|depois|por fim|finalmente)\b"
)
_IN_ORDER = re.compile(
    r"(?m)^[^\w\n]*(?:1[.)] |(?:step|passo) 1\b)|\b(?:then|em seguida|depois,|por fim|finally)"
)
_JOINT = re.compile(r"[,;]| (?:and|then|e|depois) ")
_NAMED = 0.5  # the share of a step's own words that tells that the answer has it
_ALIKE = 0.5


def skipped_steps(reading: Reading) -> Iterator[Hallucination]:
    if any(claim.verdict is Verdict.UNVERIFIED for claim in reading.claims):
        return  # it may be the step that seems to be missing
    question = fold(reading.question)
    asks_how = bool(_ASKS_HOW.search(question))
    wants_all = not question or (asks_how and not _ASKS_FOR_PART.search(question))
    as_steps = _ASKS_WHAT_TO_DO.search(question) or _IN_ORDER.search(fold(reading.unmarked))
    for source in sorted({line.evidence.source for _, line in reading.footings}):
        for procedure in procedures(reading.sources[source].text, reading.lines(source)):
            if not (as_steps or (procedure.announced and (asks_how or not question))):
                continue
            inference.check_time()
            told = _told_by(procedure, reading)
            if len(told) >= (1 if wants_all and _ASKS_FOR_ALL.search(question) else 2):
                yield from _gaps(procedure.steps, told, wants_all)


def _gaps(steps: list[Line], told: dict[int, CheckedClaim], wants_all: bool) -> Iterator[Hallucination]:
    wanted = range(len(steps)) if wants_all else range(min(told), max(told) + 1)
    for is_told, group in groupby(wanted, key=told.__contains__):
        if not is_told:
            run = list(group)
            place = Place.AFTER if run[0] else Place.BEFORE
            claim = told[run[0] - 1 if run[0] else run[-1] + 1]
            yield Pattern.SKIPPED_STEPS.at(
                claim.start, claim.end, *(steps[n].evidence for n in run), place=place
            )


def _told_by(procedure: Procedure, reading: Reading) -> dict[int, CheckedClaim]:
    """For each step that the answer has, the claim that has it."""
    steps, language = procedure.steps, procedure.steps[0].language
    quotations = [claim for claim in reading.claims if is_quotation(claim)]
    quoted = "\0".join(each.text for claim in quotations for each in claim.evidence)
    told, touching = {}, set()
    for number, step in enumerate(steps):
        resting = reading.claims_resting_on(step)
        touching.update(resting)
        own = [claim for place in resting if is_quotation(claim := reading.claims[place])]
        if step.text in quoted:  # passages overlap, so a step may have been quoted from the one before
            own += [claim for claim in quotations if any(step.text in each.text for each in claim.evidence)]
        if own:
            told[number] = max(own, key=lambda claim: claim.start)
    reworded = [claim for place in sorted(touching) if not is_quotation(claim := reading.claims[place])]
    if not reworded:
        return told
    terms = [terms_of(_SEQUENCE.sub("", fold(step.text)), language) for step in steps]
    counts = Counter(term for each in terms for term in each)
    saying: dict[str, list[int]] = defaultdict(list)
    for place, claim in enumerate(reworded):
        for term in terms_of(claim.text, language):
            saying[term].append(place)
    for number, each in enumerate(terms):
        telling = frozenset(term for term in each if counts[term] == 1) or each
        shared = Counter(place for term in telling for place in saying.get(term, ()))
        most, place = max(((count, at) for at, count in shared.items()), default=(0, -1))
        if most >= _NAMED * len(telling):
            told.setdefault(number, reworded[place])
    return told if len(told) == len(steps) else _by_meaning(steps, reworded) | told


def _by_meaning(steps: list[Line], claims: list[CheckedClaim]) -> dict[int, CheckedClaim]:
    """Maps steps to claims by embedding, to match a step that was reworded or translated."""
    parts = [(part, claim) for claim in claims for part in _JOINT.split(claim.text) if len(part.split()) > 1]
    if not parts:
        return {}
    vectors = inference.embed([*(part for part, _ in parts), *(step.text for step in steps)])
    cosines = vectors[: len(parts)] @ vectors[len(parts) :].T
    return {
        int(row.argmax()): claim
        for row, (_, claim) in zip(cosines, parts, strict=True)
        if row.max() >= _ALIKE
    }
