"""The lines of a text, by their role, and the sentences in them. Answers and sources are read alike."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from retrieval.text.sentences import sentence_spans
from retrieval.text.words import FUNCTION_WORDS, STOP_WORDS, words
from verification.verifier.markup import blank_marks, plain

_LINE = re.compile(r"[^\r\n]+")
_BULLET = re.compile(r"[ \t>]*(?:[-*+•–◦▪]|\d{1,2}[.)]|[a-z]\))[ \t]+(?=\S)")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+")
_BOLD_LINE = re.compile(r"\*\*[^*.]{1,80}\*\*")
_RULE = re.compile(r"[-=*_|:+ \t]+|(?:```|~~~)[a-z]{0,12}")
_LABEL = re.compile(r"[^:.]{1,30}: ")
_CELL_LABEL = re.compile(r"(?:^|; )(?:(?![a-z]{4}[.!?] )[^:;]){1,60}: ")
_TITLE_LENGTH = 60


class Role(Enum):
    TEXT = auto()
    HEADING = auto()
    ITEM = auto()
    TABLE_HEADER = auto()
    ROW = auto()
    RULE = auto()


@dataclass(frozen=True)
class Block:
    role: Role
    start: int
    body: int  # past the bullet or the heading's signs
    end: int
    parent: int | None = None  # the heading, list lead-in or table header that it stands under


@dataclass(frozen=True)
class Sentence:
    block: int
    start: int
    end: int
    until: int  # past the citation marks that follow it
    reading: str  # plain text; a table's row names its columns


def read_blocks(text: str) -> list[Block]:
    text = blank_marks(text)
    blocks: list[Block] = []
    for line in _LINE.finditer(text):
        if not line[0].strip():
            continue
        block = _classify(line)
        if blocks and _is_wrapped(text, blocks[-1], block):
            block = replace(blocks.pop(), end=block.end)
        elif block.role is Role.RULE and "|" in line[0] and blocks and "|" in _body(text, blocks[-1]):
            blocks[-1] = replace(blocks[-1], role=Role.TABLE_HEADER)
        blocks.append(block)
    return _with_parents(text, blocks)


def read_sentences(text: str, blocks: list[Block], language: str) -> list[Sentence]:
    text = blank_marks(text)
    sentences = []
    for number, block in enumerate(blocks):
        if block.role is Role.RULE:
            continue
        body = text[block.body : block.end]
        if block.role in (Role.TEXT, Role.ITEM) and not _has_cells(body):
            spans = sentence_spans(re.sub(r"[\r\n]", " ", body), language)
        else:
            spans = [(len(body) - len(body.lstrip()), len(body.rstrip()))]
        limits = [start for start, _ in spans[1:]] + [len(body)]
        for (start, end), until in zip(spans, limits, strict=False):
            reading = _row(text, block, blocks) if block.role is Role.ROW else plain(body[start:end])
            if any(char.isalnum() for char in reading):
                at = block.body
                sentences.append(Sentence(number, at + start, at + end, at + until, reading))
    return sentences


def introduces(text: str, block: Block) -> bool:
    """Whether the block ends in a colon, as the lead-in of a list does."""
    return blank_marks(text[max(block.body, block.end - 60) : block.end]).rstrip(" \t*_").endswith(":")


def _classify(line: re.Match[str]) -> Block:
    start, end, content = line.start(), line.end(), line[0].strip()
    if _RULE.fullmatch(content):
        return Block(Role.RULE, start, start, end)
    for role, opening in ((Role.HEADING, _HEADING), (Role.ITEM, _BULLET)):
        if found := opening.match(line[0]):
            return Block(role, start, start + found.end(), end)
    if _BOLD_LINE.fullmatch(content):
        return Block(Role.HEADING, start, start, end)
    return Block(Role.ROW if content.startswith("|") else Role.TEXT, start, start, end)


def _is_wrapped(text: str, previous: Block, line: Block) -> bool:
    """Whether the line goes on with a sentence that the line above left open."""
    gap = text[previous.end : line.start]
    if line.role is not Role.TEXT or previous.role not in (Role.TEXT, Role.ITEM) or gap not in ("\n", "\r\n"):
        return False
    above = text[max(previous.body, previous.end - 2 * _TITLE_LENGTH) : previous.end].rstrip()
    below = _body(text, line).lstrip()
    if "|" in below or _has_cells(below):
        return False
    last_word = "".join(words(above)[-1:])
    left_open = above.endswith(",") or any(last_word in stop_words for stop_words in STOP_WORDS.values())
    is_closed = above.endswith(tuple(".!?:"))
    if _LABEL.match(below):
        return previous.role is Role.ITEM and left_open and not is_closed
    if previous.role is Role.ITEM:
        is_indented = text[line.start].isspace()
        return is_indented or _item_runs_on(above, below, left_open=left_open and not is_closed)
    is_row = _has_cells(text[max(previous.body, previous.end - 1000) : previous.end])
    return not is_closed and (
        below[0].islower() or (not is_row and (left_open or len(above) > _TITLE_LENGTH))
    )


def _item_runs_on(above: str, below: str, *, left_open: bool) -> bool:
    """Whether an unindented line belongs to the bullet above, or starts the text after the list."""
    if above.endswith(tuple(".!?")):  # it may be the stop of "T.J." or "St."
        return all(end != len(above) for _, end in sentence_spans(f"{above} {below[:_TITLE_LENGTH]}", "en"))
    if left_open or not below[0].isupper():
        return True
    if above.endswith(":"):
        return False
    opens_sentence = "".join(words(below[:_TITLE_LENGTH])[:1]) in FUNCTION_WORDS
    return len(above) > _TITLE_LENGTH or (" " in above and not opens_sentence)


def _has_cells(line: str) -> bool:
    """Whether it is a table's row in labelled cells, such as "Order: A-17; Note: Late. Called twice"."""
    return len(_CELL_LABEL.findall(line)) > 1


def _with_parents(text: str, blocks: list[Block]) -> list[Block]:
    placed: list[Block] = []
    heading = table = None
    lead_ins: list[tuple[int, int]] = []  # (depth, block)
    for number, block in enumerate(blocks):
        if table is not None and block.role is Role.TEXT and "|" in _body(text, block):
            block = replace(block, role=Role.ROW)
        if block.role not in (Role.ROW, Role.RULE):
            table = None
        if block.role is Role.HEADING:
            heading, lead_ins = None, []
        depth = _depth(text, block)
        follows_lead_in = bool(lead_ins) and lead_ins[-1][1] == number - 1
        while lead_ins and lead_ins[-1][0] >= depth and not (follows_lead_in and block.role is Role.TEXT):
            lead_ins.pop()
        parent = table if table is not None else lead_ins[-1][1] if lead_ins else heading
        placed.append(replace(block, parent=parent))
        if block.role is Role.TEXT:
            lead_ins = []
        if block.role is Role.HEADING:
            heading = number
        elif block.role is Role.TABLE_HEADER:
            table = number
        elif block.role is Role.ITEM or introduces(text, block):
            lead_ins.append((depth, number))
    return placed


def _depth(text: str, block: Block) -> int:
    if block.role is Role.ITEM:
        bullet = text[block.start : block.body].expandtabs(4)
        return 1 + len(bullet) - len(bullet.lstrip())
    return 0 if block.role in (Role.TEXT, Role.HEADING) else 1


def _row(text: str, row: Block, blocks: list[Block]) -> str:
    cells = _cells(text, row)
    if row.parent is None or blocks[row.parent].role is not Role.TABLE_HEADER:
        return ", ".join(filter(None, cells))
    header = blocks[row.parent]
    names = _cells(text, replace(header, end=min(header.end, header.body + 1000))) + [""] * len(cells)
    named = (f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell)
    return "; ".join(named) + "."


def _cells(text: str, block: Block) -> list[str]:
    return [plain(cell) for cell in _body(text, block).strip().removeprefix("|").removesuffix("|").split("|")]


def _body(text: str, block: Block) -> str:
    return text[block.body : block.end]
