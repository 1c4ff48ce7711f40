"""A message's body as blocks: the sender's words, then the signature, then what is quoted."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from retrieval.readers import limits
from retrieval.readers.attributions import DIVIDER
from retrieval.readers.base import QUOTED, Block, BlockKind, Location
from retrieval.readers.html import mail_blocks, parsed
from retrieval.readers.replies import Line, Run, Voice, runs_of
from retrieval.readers.text import read_text

_QUOTE_MARKS = re.compile(r" {0,3}>[> ]*")
_BAR_MARKS = re.compile(r" {0,3}\|[|> ]*")
# What a mailing list's archive leaves in place of an attachment.
_SCRUBBED = re.compile(r"^-+ next part -+\r?\n.* was scrubbed\.\.\.\r?\n(?:\w+: .*\n?)*", re.MULTILINE)
_COMPARISON = re.compile(r" *>=? ?(?:R?\$ ?)?\d")
_MARKED: dict[Voice, str] = {
    "quoted": "blockquote[type=cite], blockquote.gmail_quote, .yahoo_quoted, .protonmail_quote",
    "signature": ".gmail_signature, .moz-signature, #Signature, #AppleMailSignature",
}
_LONGEST_QUESTION = 300
_LONGEST_SIGNATURE = 600  # characters: people also type the message inside the signature's element


@dataclass
class Body:
    own: list[Block] = field(default_factory=list)
    signature: list[Block] = field(default_factory=list)
    quoted: list[Block] = field(default_factory=list)


def plain_body(text: str) -> Body:
    written = _with_usual_marks(_SCRUBBED.sub("", text).splitlines())
    # With no other quoted line, "> 30 dias" is a comparison and not a quotation.
    quotes = any(_QUOTE_MARKS.match(line) and not _COMPARISON.match(line) for line in written)
    quotes = quotes or any(line.rstrip().endswith(("wrote:", "escreveu:")) for line in written)
    lines = [
        Line(line[mark.end() :], "quoted") if quotes and (mark := _QUOTE_MARKS.match(line)) else Line(line)
        for line in written
    ]

    def blocks_of(run: Run) -> list[Block]:
        typed = [lines[number].text for number in run.lines]
        if run.voice in ("signature", "header"):
            return [Block(line.strip()) for line in typed]
        return read_text("\n".join(typed).encode(errors="replace")).blocks if any(typed) else []

    return _sorted(lines, blocks_of)


def _with_usual_marks(lines: list[str]) -> list[str]:
    """Rewrites quoting by "|" as quoting by ">". A table's rows have further bars."""
    rest = {n: line[mark.end() :] for n, line in enumerate(lines) if (mark := _BAR_MARKS.match(line))}
    is_table = 2 * sum("|" in text for text in rest.values()) >= len(rest)
    return [f"> {rest[n]}" if n in rest and not is_table else line for n, line in enumerate(lines)]


def html_body(html: str) -> Body:
    limits.check_tags(html.count("<"))
    token = uuid.uuid4().hex
    inside = {"quoted": 0, "signature": 0}
    blocks, lines = [], []
    for block in mail_blocks(_with_marks(html, token)):
        for text in block.text.split("\n"):
            for index, piece in enumerate(re.split(rf"{token}(quoted|signature)([01])", text)):
                if index % 3 == 1:
                    voice = piece
                elif index % 3 == 2:
                    inside[voice] += 1 if piece == "1" else -1
                elif piece.strip():
                    blocks.append(replace(block, text=piece.strip()))
                    marked = next((name for name in _MARKED if inside[name] > 0), None)
                    if not marked and piece.startswith("> ") and not _COMPARISON.match(piece):
                        marked = "quoted"
                    lines.append(Line(piece.strip(), marked or "own"))
    return _sorted(lines, lambda run: blocks[run.lines.start : run.lines.stop])


def _with_marks(html: str, token: str) -> str:
    """Brackets each quotation and signature with words that survive the reading of the HTML."""
    tree = parsed(html)
    for voice, selector in _MARKED.items():
        for node in tree.css(selector):
            if voice == "quoted" or len(node.text()) <= _LONGEST_SIGNATURE:
                node.insert_before(f"{token}{voice}1")
                node.insert_after(f"{token}{voice}0")
    return tree.html or ""


def _sorted(lines: list[Line], blocks_of: Callable[[Run], list[Block]]) -> Body:
    body, question = Body(), ""
    for run in runs_of(lines):
        blocks = [block for block in blocks_of(run) if re.search(r"\w", block.text)]
        if run.voice == "own":
            # An answer typed under a quoted question means nothing without it.
            body.own += [Block(f"> {question}", "quoted")] if question and blocks else []
            # A message has no sections, and a heading would stay above the signature and the quotations.
            body.own += [Block(b.text, "paragraph" if b.kind == "heading" else b.kind) for b in blocks]
        elif run.voice == "signature":
            body.signature += [Block(block.text, "signature") for block in blocks]
        else:
            body.quoted += _quoted(blocks, run, body.quoted[-1] if body.quoted else None)
        question = _closing_question(blocks) if run.voice == "quoted" else ""
    return body


def _closing_question(blocks: list[Block]) -> str:
    last = re.split(r"(?<=[.!?])\s+", blocks[-1].text)[-1] if blocks else ""
    return last if last.endswith("?") and len(last) <= _LONGEST_QUESTION else ""


def _quoted(blocks: list[Block], run: Run, previous: Block | None) -> list[Block]:
    origin: Location = {}
    if run.origin and run.origin.sender:
        origin["quoting"] = run.origin.sender
    if run.origin and run.origin.day:
        origin["date"] = run.origin.day.isoformat()
    kind: BlockKind = "header" if run.voice == "header" else "quoted"
    is_another_message = bool(previous and previous.location != origin)
    return [
        Block(text, kind, origin, starts_chunk=is_another_message and number == 0, extraction=QUOTED)
        for number, text in enumerate(block.text for block in blocks if not DIVIDER.fullmatch(block.text))
    ]
