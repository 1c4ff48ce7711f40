"""The text of a quoted answer, with a claim for each sentence that is found in its source."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.answer.types.blocks import Block, Source
from assistant.answer.types.reply import CheckedDraft, Draft
from verification.verifier import Alignment, CheckedClaim, Evidence, Verdict, Verification

_NUMBERS = r"\d[\d ,;–-]{0,20}"
_BRACKETED = re.compile(rf"\[({_NUMBERS})\]")
_FOOTNOTES = re.compile(rf"(?<=[.!?])(?: ?\[{_NUMBERS}\]){{1,10}}$")


def render(blocks: Sequence[Block], confidence: float) -> CheckedDraft | None:
    """Builds the text, with [n] marks. Returns None if it is empty or a sentence is not in its source."""
    text = ""
    sources: list[Source] = []
    claims: list[CheckedClaim] = []
    for block in blocks:
        text += "\n" * bool(text) + _label(block)
        for line in block.lines:
            text += "  " * line.depth
            for each, following in zip(line.quotations, [*line.quotations[1:], None], strict=True):
                if (start := each.source.text.find(each.text)) < 0:
                    return None
                if each.source not in sources:
                    sources.append(each.source)
                evidence = Evidence(sources.index(each.source), start, start + len(each.text), each.text)
                layout = {"role": line.role, "depth": line.depth, "key": each.is_key}
                claims.append(replace(quotation(evidence, len(text), len(claims)), layout=layout))
                text += claims[-1].text
                if following is None or following.source != each.source:
                    text += f" [{evidence.source + 1}]"
                text += "\n" if following is None else " … " if following.after_gap else " "
    draft = Draft(text.rstrip(), sources, confidence)
    return CheckedDraft(draft, Verification(tuple(claims), 1.0)) if claims else None


def _label(block: Block) -> str:
    return block.label and without_own_marks(block.label) + ("\n" if block.label.endswith("?") else ":\n")


def without_own_marks(text: str) -> str:
    """Drops or rewrites a source's own "[3]", which would be taken for a citation."""
    return _BRACKETED.sub(r"(\1)", _FOOTNOTES.sub("", text))


def quotation(evidence: Evidence, start: int, sentence: int) -> CheckedClaim:
    text, cited = without_own_marks(evidence.text), (evidence.source + 1,)
    return CheckedClaim(
        text,
        start,
        start + len(text),
        Verdict.SUPPORTED,
        confidence=1.0,
        evidence=(evidence,),
        cited=cited,
        supported_by=cited,
        votes={"quotation": True},
        alignment=Alignment.EXACT,
        sentence=sentence,
    )
