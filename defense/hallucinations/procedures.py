"""The procedures that a source lists: as items, numbered within a paragraph, or told in order."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from defense.hallucinations.answer import Line
from retrieval.text.literals.numbers import CARDINALS
from retrieval.text.words import STOP_WORDS, fold, words
from verification.verifier.layout import Role

_FEWEST_STEPS = 3
_LONGEST_COMMAND = 12  # words
_NUMBER = re.compile(
    r"(?<![^\s*])(?:(?i:step|stage|phase|passo|etapa|fase) (\d{1,2})\W{1,3} |\(?(\d{1,2})[.)] (?=\D)"
    r"|(\d{1,2})(?:[º°ª](?: passo| etapa)?[.:)]?| [-–]) (?=[A-ZÀ-Ý])|\(?([a-h]"
    r"|[iv]{1,4})\) |([IVX]{1,4})(?:[.)]| [-–]) )"
)
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
# Opens a procedure told in one sentence: "To open it, do this, do that", or "Returns: this > that".
_LEAD_IN = re.compile(r"[^:]{3,120}: |(?i:to \w|para \w+[aei]r\b)[^,]{0,80}, |(?=(?i:first|primeiro)\b)")
_ARROW = re.compile(r" (?:-?>|→|»|⇒) ")
_JOINTS = (_ARROW, re.compile(r"; (?:and |e )?"), re.compile(r", (?:and |e )?| (?:and|e),? "))
_COUNTED = re.compile(r"\b(\w+) (?:steps|stages|phases|passos|etapas|fases)\b")
_COUNTS = {word: count for word, count in CARDINALS.items() if 3 <= count <= 9}
_FIRST = re.compile(
    r"(?:[^,:]{0,60}[,:] )?(?:first(?:ly)?|(?:start|begin) (?:by|with)|to (?:start|begin)"
    r"|primeiro|primeiramente"
    r"|comece|inicie|inicialmente|para comecar|antes de tudo)\b"
)
_THEN = re.compile(
    r"(?:second(?:ly)?|third(?:ly)?|next|then|after(?:wards| that)?|once"
    r"|finally|lastly|em seguida|depois|entao"
    r"|apos|feito isso|a seguir|por fim|finalmente|por ultimo|na sequencia|logo apos|ao final|no fim"
    r"|para (?:terminar|finalizar|concluir)|to finish|last|when (?:that|this|done))\b"
)
_THEN_ANYWHERE = re.compile(rf"\b{_THEN.pattern}")
_ANNOUNCES = re.compile(
    r"\b(?:steps?|procedures?|process|instructions|how to|in order|order|sequence|checklist|passos?|etapas?"
    r"|procedimentos?|processo|instrucoes|como|ordem|sequencia|roteiro|as follows|assim)\b"
    r"|^\W*(?:to \w+|para \w+[aei]r|\w+ing)\b"
)
_ORDERED = re.compile(r"\s*(?:\d{1,2}|[a-z])[.)]")


@dataclass(frozen=True)
class Procedure:
    steps: list[Line]
    announced: bool  # the source says that these are steps; a numbered list may be of anything


def procedures(text: str, lines: Sequence[Line]) -> Iterator[Procedure]:
    found = [*_listed(text, lines), *_numbered(text, lines), *_told(lines), *_counted(lines)]
    found = found or [each for line in lines for each in _strung(text, line)]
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
        least = min(indents.values())
        outer = [block for block in reversed(blocks) if indents[block] == least]
        steps = [_stretch(text, blocks[block], block.body, block.end) for block in outer]
        announced = bool(_ANNOUNCES.search(lead_in))
        if _ORDERED.match(text, outer[0].start) or (announced and not lead_in.split()[0].endswith("ing")):
            yield Procedure(steps, announced)


def _numbered(text: str, lines: Sequence[Line]) -> Iterator[Procedure]:
    """Finds steps numbered inside running text, as in "Step 1: ... Step 2: ..." or "1) ...; 2) ..."."""
    items = {line.block.body for line in lines if line.block.role is Role.ITEM}
    runs: list[list[re.Match[str]]] = []
    for mark in _NUMBER.finditer(text):
        number = _number(mark[mark.lastindex or 0].lower())
        if number == 1:
            runs.append([mark])
        elif runs and number == len(runs[-1]) + 1:
            runs[-1].append(mark)
    for run in runs:
        if all(mark.end() in items for mark in run):
            continue
        places = (bisect_right(lines, mark.end(), key=lambda line: line.evidence.end) for mark in run)
        owners = [lines[min(place, len(lines) - 1)] for place in places]
        limits = [mark.start() for mark in run[1:]] + [len(text)]
        steps = [
            _stretch(text, line, mark.end(), min(limit, line.evidence.end))
            for mark, line, limit in zip(run, owners, limits, strict=True)
        ]
        lead_in = fold(text[max(run[0].start() - 100, 0) : run[0].end()]).strip().split("\n")[-2:]
        yield Procedure(steps, any(map(_ANNOUNCES.search, lead_in)))


def _number(mark: str) -> int:
    if mark.isdigit():
        return int(mark)
    return _ROMAN.index(mark) + 1 if mark in _ROMAN else ord(mark[0]) - ord("a") + 1


def _counted(lines: Sequence[Line]) -> Iterator[Procedure]:
    """Finds a sentence that counts the steps ("It has four stages.") and is followed by one for each."""
    for at, line in enumerate(lines, 1):
        if found := _COUNTED.search(fold(line.text)):
            count = int(found[1]) if found[1].isdecimal() and len(found[1]) < 3 else _COUNTS.get(found[1], 0)
            steps = [each for each in lines[at : at + count] if each.block == line.block]
            if len(steps) == count and ":" not in line.text and not _told(steps):
                yield Procedure(steps, announced=True)


def _strung(text: str, line: Line) -> Iterator[Procedure]:
    """Finds steps within one sentence. Commas also list things, so the parts must be ordered or commands."""
    lead_in, arrows = _LEAD_IN.match(line.text), _ARROW.search(line.text)
    if not lead_in or not (arrows or not lead_in[0] or _ANNOUNCES.search(fold(lead_in[0]))):
        return
    start, end = line.evidence.start + lead_in.end(), line.evidence.end
    joints = next(filter(None, (list(joint.finditer(text, start, end)) for joint in _JOINTS)), [])
    spans = zip([start, *(j.end() for j in joints)], [*(j.start() for j in joints), end], strict=True)
    steps = [_stretch(text, line, *span) for span in spans]
    steps = [step for step in steps if not _THEN.fullmatch(fold(step.text))]
    in_order = arrows or len(_THEN_ANYWHERE.findall(fold(line.text))) > 1
    if all(len(step.text.split()) > 1 and (in_order or _is_command(step)) for step in steps):
        yield Procedure(steps, announced=True)


def _is_command(step: Line) -> bool:
    said = words(_THEN_ANYWHERE.sub("", fold(step.text)))
    opens_with_verb = said and said[0] not in STOP_WORDS[step.language]
    return bool(opens_with_verb) and len(said) <= _LONGEST_COMMAND


def _told(lines: Sequence[Line]) -> list[Procedure]:
    """Finds steps told in order, as in "First, ... Then ... Finally, ..."."""
    runs: list[list[Line]] = []
    for line in lines:
        opening = fold(line.text[:100])
        if _FIRST.match(opening):
            runs.append([line])
        elif runs and _THEN.match(opening) and line.block == runs[-1][-1].block:
            runs[-1].append(line)
    return [Procedure(run, announced=True) for run in runs if len(run) >= _FEWEST_STEPS]


def _stretch(text: str, line: Line, start: int, end: int) -> Line:
    said = text[start:end].rstrip()
    return replace(line, evidence=replace(line.evidence, start=start, end=start + len(said), text=said))
