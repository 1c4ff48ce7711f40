"""Screening an answer before it is shown, and doing what the mediator decides."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from assistant.answer.guards import remedies
from assistant.answer.guards.transparency import refusal, transparency_notes
from assistant.answer.types.blocks import Source
from assistant.answer.types.reply import Reply, Turn
from defense.findings import Finding
from defense.hallucinations import Hallucination, Origin, Reading, find_hallucinations
from defense.hallucinations.answer import is_quotation
from defense.mediator import Decision, Remedy, mediate, record_decision, strategy_of
from defense.models import Direction
from defense.policy import Rules
from defense.records import excused_kinds, record_findings
from defense.screen import screen
from defense.violations import Violation
from defense.violations.kinds import as_finding
from tenancy.viewer import Viewer
from verification.flags import Flag
from verification.models import Answer, Citation
from verification.verifier.markup import blank_marks

_EARLIER_TURNS = 20


@dataclass(frozen=True)
class Mediator:
    viewer: Viewer
    rules: Rules
    question: str
    language: str
    turns: Sequence[Turn]

    def guard(
        self, reply: Reply, retrieved: Sequence[Source] = (), cleared: Sequence[remedies.Span] = ()
    ) -> tuple[Reply, Decision | None]:
        """Returns the reply to show, and a decision if anything was found.

        The spans in `cleared` are not screened for instructions again.
        """
        if reply.status not in Answer.STATING:
            return reply, None
        if reply.is_computed:  # it has only cells, which were screened with their rows
            cleared = [(0, len(reply.text))]
        draft, read = reply.text, _with_sources(reply, retrieved)
        patterns = self._patterns(read)
        curable = [p for p in self._standing(patterns, draft) if isinstance(p, Hallucination) and p.place]
        if curable and read.verification:
            reply = remedies.completed(read, read.verification, curable)
            patterns = self._patterns(reply)
        findings = self._standing([*patterns, *self._screened(reply, cleared)], draft)
        if not (findings or curable):
            return reply, None
        decision = mediate(strategy_of(self.viewer.site_id), draft, curable, reply.text, findings)
        return self._carry_out(decision, reply if curable else read)

    def _standing(self, findings: list[Finding], draft: str) -> list[Finding]:
        """Drops the findings that staff released as false alarms, except exposures of personal data."""
        excused = excused_kinds(self.viewer.site_id, Direction.OUTPUT, draft) if findings else set()
        return [each for each in findings if each.kind not in excused or each.kind == Violation.DATA_EXPOSURE]

    def _patterns(self, reply: Reply) -> list[Finding]:
        if reply.verification is None or reply.is_computed:
            return []
        origins = [origin_of(source) for source in reply.sources]
        claims = reply.verification.claims
        cited = {reply.sources[n - 1].hit.chunk.pk for claim in claims for n in claim.cited}
        return find_hallucinations(Reading(reply.text, claims, origins, self.question, self._earlier(cited)))

    def _earlier(self, chunk_ids: Collection[int]) -> list[str]:
        """The answers of this conversation that cite the same passages."""
        answers = {turn.answer.pk: turn.answer for turn in self.turns[-_EARLIER_TURNS:] if turn.answer}
        citations = Citation.objects.of_tenant(self.viewer.site_id).filter(use=Citation.Use.CITED)
        same = citations.filter(answer__in=answers, chunk__in=chunk_ids).values_list("answer", flat=True)
        return [answers[pk].text for pk in set(same)]

    def _screened(self, reply: Reply, cleared: Sequence[remedies.Span]) -> list[Finding]:
        """Screens the reply's text. The policy and the viewer decide which personal data is exposed."""
        regulations = self.rules.regulations
        screening = screen(
            reply.text, Direction.OUTPUT, regulations=regulations, fresh=_fresh(reply, cleared)
        )
        exposed = [
            as_finding(Violation.DATA_EXPOSURE, found.start, found.end, found.confidence, regulations)
            for found in (each.finding for each in self.rules.restricted(reply.text))
        ]
        return [*screening.without([Violation.DATA_EXPOSURE]).findings, *exposed]

    def _carry_out(self, decision: Decision, reply: Reply) -> tuple[Reply, Decision]:
        if spans := decision.spans(Remedy.MASK):
            reply = remedies.masked(reply, spans)
        shown = None if decision.spans(Remedy.REFUSE) else reply
        if shown and (spans := decision.spans(Remedy.REMOVE)):
            shown = remedies.without(shown, spans, self.question, self.language)
        if shown is None:
            text = refusal(self.language)
            shown = Reply(Answer.Status.REFUSED, text, reply.route, reply.sources, author=reply.author)
            shown.flags, shown.first_draft = reply.flags, reply.first_draft
        notes = transparency_notes(decision, self.language, refused=shown.status == Answer.Status.REFUSED)
        doubtful = any(each.remedy != Remedy.COMPLETE for each in decision.constraints)
        flags = shown.flags | {Flag.GUARD} if doubtful else shown.flags
        # A passage offered beside the answer would show what was just taken out of it.
        nearest = [] if doubtful else shown.nearest
        return replace(shown, notes=[*shown.notes, *notes], flags=flags, nearest=nearest), decision


def origin_of(source: Source) -> Origin:
    chunk = source.hit.chunk
    return Origin(source.text, chunk.context, chunk.is_quoted)


def record_mediation(answer: Answer, decision: Decision | None, reply: Reply) -> None:
    """Stores the findings, and the decision unless a source was deleted. Call after `forget_vanished`."""
    if decision:
        findings = [each.finding for each in decision.constraints]
        record_findings(answer.site_id, Direction.OUTPUT, decision.draft, findings, answer)
        if not answer.citations.filter(passage="").exists():
            record_decision(answer, decision, reply.text)


def _with_sources(reply: Reply, retrieved: Sequence[Source]) -> Reply:
    """Adds the other retrieved passages to the sources, since one may be the original of a cited copy."""
    listed = {source.hit.chunk.pk for source in reply.sources}
    return replace(reply, sources=[*reply.sources, *(s for s in retrieved if s.hit.chunk.pk not in listed)])


def _fresh(reply: Reply, cleared: Sequence[remedies.Span]) -> str:
    """Returns the text to screen, blanking marks, `cleared` and quotations already screened at ingestion."""
    claims = reply.verification.claims if reply.verification else ()
    stored = [c for c in claims if is_quotation(c) and reply.sources[c.evidence[0].source].hit.chunk.pk]
    text = blank_marks(reply.text)
    for start, end in [*cleared, *((claim.start, claim.end) for claim in stored)]:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
