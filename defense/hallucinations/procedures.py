"""The procedures that a source lists: as items, numbered within a paragraph, or told in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from defense.hallucinations.reading import Line
from retrieval.text.words import fold
from verification.verifier.layout import Role

_FEWEST_STEPS = 3
_NUMBER = re.compile(r"(?<![^\s*])(?:(?i:step|passo|etapa) (\d{1,2})\W{1,3} |\(?(\d{1,2})[.)] (?=\D))")
_FIRST = re.compile(
    r"(?:[^,:]{0,60}[,:] )?(?:first(?:ly)?|start by|begin by|primeiro|primeiramente|comece)\b"
)
_THEN = re.compile(
    r"(?:second(?:ly)?|third(?:ly)?|next|then|after(?:wards| that)?|once"
    r"|finally|lastly|em seguida|depois|entao"
    r"|apos|feito isso|a seguir|por fim|finalmente|por ultimo)\b"
)
_ANNOUNCES = re.compile(
    r"\b(?:steps?|procedures?|process|instructions|how to|in order|order|sequence|checklist|passos?|etapas?"
    r"|procedimentos?|processo|instrucoes|como|ordem|sequencia|roteiro)\b"
    r"|^\W*(?:to \w+|para \w+[aei]r|\w+ing)\b"
)
_ORDERED = re.compile(r"\s*(?:\d{1,2}|[a-z])[.)]")


@dataclass(frozen=True)
class Procedure:
    steps: list[Line]
    announced: bool  # the source says that these are steps; a numbered list may be of anything


def procedures(text: str, lines: Sequence[Line]) -> Iterator[Procedure]:
    found = [*_listed(text, lines), *_numbered(text, lines), *_told(lines)]
    return (each for each in found if len(each.steps) >= _FEWEST_STEPS)


def _listed(text: str, lines: Sequence[Line]) -> Iterator[Procedure]:
    lead_in = ""
    for is_item, group in groupby(lines, key=lambda line: line.block.role is Role.ITEM):
        run = list(group)
        if not is_item:
            lead_in = fold(run[-1].text)
            continue
        blocks = {line.block: line for line in reversed(run)}
        indents = {
            block: len(bullet := text[block.start : block.body]) - len(bullet.lstrip()) for block in blocks
        }
        outer = [block for block in reversed(blocks) if indents[block] == min(indents.values())]
        steps = [_stretch(text, blocks[block], block.body, block.end) for block in outer]
        announced = bool(_ANNOUNCES.search(lead_in))
        if _ORDERED.match(text, outer[0].start) or (announced and not lead_in.split()[0].endswith("ing")):
            yield Procedure(steps, announced)


def _numbered(text: str, lines: Sequence[Line]) -> Iterator[Procedure]:
    """ "Step 1: ... Step 2: ..." and "1) ...; 2) ..."."""
    items = {line.block.body for line in lines if line.block.role is Role.ITEM}
    runs: list[list[re.Match[str]]] = []
    for mark in _NUMBER.finditer(text):
        number = int(mark[1] or mark[2])
        if number == 1:
            runs.append([mark])
        elif runs and number == len(runs[-1]) + 1:
            runs[-1].append(mark)
    for run in runs:
        if all(mark.end() in items for mark in run):
            continue
        owners = [next((line for line in lines if line.evidence.end > mark.end()), lines[-1]) for mark in run]
        limits = [mark.start() for mark in run[1:]] + [len(text)]
        steps = [
            _stretch(text, line, mark.end(), min(limit, line.evidence.end))
            for mark, line, limit in zip(run, owners, limits, strict=True)
        ]
        lead_in = fold(text[max(run[0].start() - 100, 0) : run[0].end()]).strip().split("\n")[-2:]
        yield Procedure(steps, any(map(_ANNOUNCES.search, lead_in)))


def _told(lines: Sequence[Line]) -> Iterator[Procedure]:
    """ "First, ... Then ... Finally, ..."."""
    runs: list[list[Line]] = []
    for line in lines:
        opening = fold(line.text[:100])
        if _FIRST.match(opening):
            runs.append([line])
        elif runs and _THEN.match(opening) and line.block == runs[-1][-1].block:
            runs[-1].append(line)
    return (Procedure(run, announced=True) for run in runs)


def _stretch(text: str, line: Line, start: int, end: int) -> Line:
    words = text[start:end].rstrip()
    return replace(line, evidence=replace(line.evidence, start=start, end=start + len(words), text=words))
