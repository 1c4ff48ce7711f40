"""CONFLICTING_SUMMARIES: an answer that contradicts itself or an earlier one."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import inference
from defense.hallucinations.answer import Line, Reading, is_quotation, share_in, terms_of
from defense.hallucinations.kinds import Hallucination, Pattern
from defense.hallucinations.partners import pairs_to_compare
from retrieval.text import assertions, grammar, negation
from retrieval.text.language import detect_language
from retrieval.text.references import without_connective
from retrieval.text.words import fold
from trust.links import subjects
from trust.links.judge import conflict
from trust.links.pairs import Pair
from trust.links.statements import Source, Statement
from verification.verifier import CheckedClaim, Verdict
from verification.verifier.layout import read_blocks, read_sentences
from verification.verifier.markup import plain

# Telling of another source, or of how things used to be, asserts nothing against the rest.
_REPORTS = re.compile(
    r"\b(?:disagree|says?|according to|used to|previously|formerly|originally"
    r"|was first|older|outdated|divergem"
    r"|diz(?:em)?|segundo [oa]|de acordo com|antes|anteriormente|inicialmente|antig[oa]|desatualizad[oa])\b"
)
_RELATED, _SAME_SUBJECT = 0.5, 0.75
_ROOT_LENGTH = 4  # terms are cut to this length, so that "vence" matches "vencimento"
_SURE = 0.9
_MOST_JUDGED = 50  # pairs, taking the most alike first
_LONGEST_STATEMENT = 2000  # characters read of an earlier answer's sentence
_CONTEXT = 3000  # characters of a source on each side of a sentence, which tell what it is about


@dataclass(frozen=True)
class _Said:
    statement: Statement
    claim: CheckedClaim | None = None  # None in an earlier answer
    line: Line | None = None

    @cached_property
    def topic(self) -> frozenset[str]:
        """The statement's terms without its value: the figure, the name or the yes or no."""
        inference.check_time()
        holder = subjects.holder(self.statement)
        text = fold(self.statement.text[: holder.start] if holder else self.statement.text)
        bare = negation.AFFIRMING.sub("", negation.DENYING.sub("", text))
        terms = terms_of(bare, self.statement.language) & self.statement.terms
        return frozenset(term[:_ROOT_LENGTH] for term in terms)

    @property
    def keys(self) -> set[Hashable]:
        """What it may share with a statement that it contradicts: words, figures, or evidence."""
        terms = terms_of(self.statement.text, self.statement.language)
        return {*terms, *(self.claim.evidence if self.claim else ())}


def contradictions(reading: Reading) -> Iterator[Hallucination]:
    if len(reading.claims) < 2 and not reading.earlier:
        return
    lines = {claim.start: line for claim, line in reading.footings}
    now = [
        _of_claim(claim, lines.get(claim.start), reading)
        for claim in reading.claims
        if claim.verdict is not Verdict.UNVERIFIED
    ]
    before = [_Said(statement) for answer in reading.earlier for statement in _statements(answer)]
    now, before = (
        [s for s in each if not _REPORTS.search(fold(s.statement.written))] for each in (now, before)
    )
    said = [*before, *now]
    pairs = [
        (said[one], said[other]) for one, other in pairs_to_compare([each.keys for each in said], len(before))
    ]
    pairs.sort(key=lambda pair: -_likeness(*pair))
    suspects = (pair for pair in pairs if _may_clash(*pair, reading))
    reported: set[int] = set()
    for first, second in islice(suspects, _MOST_JUDGED):
        wrong, other = (first, second) if _fails(first) and not _fails(second) else (second, first)
        if not wrong.claim or wrong.claim.start in reported:
            continue
        if _clash(first, second):
            reported.add(wrong.claim.start)
            line = other.line or wrong.line
            grounds = [line.evidence] if line else []
            found = Pattern.CONFLICTING_SUMMARIES.at(wrong.claim.start, wrong.claim.end, *grounds)
            yield replace(found, undecided=wrong.claim.is_supported)


def _clash(first: _Said, second: _Said) -> bool:
    """Whether two statements contradict each other.

    The entailment model calls any two figures a contradiction, so alone it judges only the plain cases.
    """
    one, other = first.statement, second.statement
    pair = Pair(one, other, cosine=1)
    if (
        first.topic == second.topic
        and len(first.topic) > 1
        and pair.rival_figures
        and not _opposed(one, other)
    ):
        return True
    within = _likeness(first, second) == 1 and (_fails(first) or _fails(second))
    if first.topic == second.topic or within or _one_is_refuted(first, second):
        results = inference.entail([(one.text, other.text), (other.text, one.text)])
        return max(result.contradiction for result in results) >= _SURE
    if _departs_from(first, second) and not pair.rival_figures:
        results = inference.entail([(one.text, other.text), (other.text, one.text)])
        return min(result.contradiction for result in results) >= _SURE
    return conflict(Pair.of(one, other))


def _departs_from(first: _Said, second: _Said) -> bool:
    """Whether one claim fails while the other statement is sound and about the same thing.

    The sound one must share its evidence or, if it is from an earlier answer, have a related topic.
    """
    if _fails(first) == _fails(second):
        return False
    failed, sound = (first, second) if _fails(first) else (second, first)
    if sound.claim is None:
        return _likeness(first, second) >= _RELATED
    return bool(failed.claim and sound.line and any(map(sound.line.is_within, failed.claim.evidence)))


def _one_is_refuted(first: _Said, second: _Said) -> bool:
    """Whether the verifier found one contradicted while the other is supported or from an earlier answer."""
    verdicts = {each.claim.verdict if each.claim else Verdict.SUPPORTED for each in (first, second)}
    return verdicts == {Verdict.SUPPORTED, Verdict.CONTRADICTED}


def _opposed(one: Statement, other: Statement) -> bool:
    return negation.denies(one.text, one.language) != negation.denies(other.text, other.language)


def _fails(said: _Said) -> bool:
    return said.claim is not None and not said.claim.is_supported


def _may_clash(first: _Said, second: _Said, reading: Reading) -> bool:
    """Whether the pair is worth judging, by tests that call no model."""
    inference.check_time()
    one, other = first.statement, second.statement
    likeness = _likeness(first, second)
    pair = Pair(one, other, cosine=1)
    if _departs_from(first, second) and not pair.rival_figures:
        return not subjects.differ(one, other)
    if likeness < _RELATED or _are_two_facts(first, second, reading):
        return False
    if _one_is_refuted(first, second) and (likeness == 1 or not pair.rival_figures):
        return not subjects.differ(one, other)
    if likeness < _SAME_SUBJECT:
        return False
    if _opposed(one, other) or pair.rival_figures or (subjects.holder(one) and subjects.holder(other)):
        return not subjects.differ(one, other)
    return False


def _are_two_facts(first: _Said, second: _Said, reading: Reading) -> bool:
    """Whether the sources state both, and so tell them apart by a heading or row that the answer may lack."""
    if not (second.claim and second.claim.is_supported and second.line):
        return False
    if first.claim is None:
        return is_quotation(second.claim) and reading.has(first.statement.text)
    return bool(
        first.claim.is_supported and first.line and first.line.evidence.source == second.line.evidence.source
    )


def _likeness(one: _Said, other: _Said) -> float:
    fewer, more = sorted((one.topic, other.topic), key=len)
    return share_in(fewer, more) if fewer else 0


def _of_claim(claim: CheckedClaim, line: Line | None, reading: Reading) -> _Said:
    """Builds a claim's statement. A supported one takes its source as context, to tell subjects apart."""
    language = line.language if line and is_quotation(claim) else reading.language
    source = Source("", "", "", language)
    if line and claim.is_supported:
        origin, at = reading.sources[line.evidence.source], line.evidence
        source = Source(
            origin.title, origin.text[max(0, at.start - _CONTEXT) : at.end + _CONTEXT], "", language
        )
    return _Said(_statement(claim.text, source), claim, line)


def _statements(answer: str) -> list[Statement]:
    source = Source("", "", "", detect_language(answer))
    sentences = read_sentences(answer, read_blocks(answer), source.language)
    return [_statement(sentence.reading[:_LONGEST_STATEMENT], source) for sentence in sentences]


def _statement(written: str, source: Source) -> Statement:
    inference.check_time()
    text = assertions.plainly(without_connective(plain(written)), source.language)
    return Statement(0, written, grammar.capitalized(text), "", source)
