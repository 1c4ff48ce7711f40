"""What every word processor's file shares, so that a document reads the same in each format."""

import re
from collections.abc import Iterable, Iterator, Sequence

from django.utils.translation import gettext_lazy

from retrieval.readers.base import END_OF_SECTION, Block, BlockKind, typed_lines
from retrieval.readers.struck import Outline, is_wholly_struck, one_line, struck_text
from retrieval.readers.word.equations import spaced
from retrieval.text.language import detect_language

WIDEST_SPAN = 64
UNREAD_OBJECTS = gettext_lazy("Equations from the old Equation Editor and ActiveX controls were not read.")
_PAGE_NUMBER = re.compile(r"\W*+(?:(?:page|p[aá]g(?:ina)?)\W*+)?(?:\d+\W*+)?(?:(?:of|de)\W*+\d*\W*+)?", re.I)
_TIGHT_BOX = re.compile(r"(?<=[☐☒])(?=\w)|(?<=[\w:])(?=[☐☒])")
# What the programs put in an empty field. Converters keep the words and lose the sign that they are a prompt.
_PROMPT = re.compile(
    r"(?:click (?:or tap )?(?:here )?to enter|clique (?:ou toque )?(?:aqui )?para (?:inserir|digitar))"
    r" (?:\w+ )?(?:text|date|texto|data)|(?:choose|select|escolh(?:a|er)|selecion(?:e|ar))"
    r"(?: one| an item| an option| um item| uma opção)?|please select",
    re.I,
)
_LONGEST_HEADING = 150
_LONGEST_BOLD_HEADING = 80
_BOLD_HEADING_LEVEL = 8


def styled_level(style_name: str, outline: int | None) -> int:
    """The heading level that a paragraph's style gives it, or 0. `outline` counts from 0."""
    if style_name == "title":
        return 1
    if named := re.fullmatch(r"heading (\d)", style_name):
        return int(named[1]) + 1
    return outline + 2 if outline is not None and 0 <= outline < 9 else 0


def is_contents(style_name: str) -> bool:
    return bool(re.fullmatch(r"(?:toc|contents) \d", style_name))


def is_prompt(text: str) -> bool:
    return bool(_PROMPT.fullmatch(text.strip(" .…-[]<>()")))


def is_unread_object(program: str) -> bool:
    """Whether an embedded object is part of the text, although it is saved as a picture."""
    return program.startswith(("Equation.", "Forms."))


def is_under_struck(outline: Outline, text: str, struck: str, depth: int | None) -> bool:
    """Whether the paragraph is nested in a struck item. An empty one does not end a list."""
    return bool(text or struck.strip()) and not outline.keeps(depth, is_wholly_struck(text, struck))


def paragraph_blocks(
    text: str, marker: str, depth: int, level: int, is_bold: bool, struck: str = ""
) -> Iterator[Block]:
    """`struck` is what was struck out of the text."""
    if is_wholly_struck(text, struck):
        yield Block(struck_text(struck))
        return
    text = _TIGHT_BOX.sub(" ", f"{marker} {spaced(text)}".strip())
    if level := _heading_level(text, level, is_bold):
        yield Block(" ".join(text.split()), "heading", level=level)
    else:
        kind: BlockKind = "item" if marker else "paragraph"
        yield from (Block(line, kind, depth=depth if marker else 0) for line in typed_lines(text))


def _heading_level(text: str, styled: int, is_bold: bool) -> int:
    # Contracts give whole clauses a heading's style, for its numbering, and headings are never quoted.
    if len(text) > _LONGEST_HEADING or text.endswith((".", ";")) and len(text.split()) > 7:
        return 0
    is_label = len(text) <= _LONGEST_BOLD_HEADING and not re.search(r"[.:;,]$|: |\n|[$%€☐☒]", text)
    return styled or (_BOLD_HEADING_LEVEL if is_label and is_bold else 0)


def title_of(blocks: Iterable[Block]) -> str:
    return next((block.text for block in blocks if block.level == 1), "")


def note_blocks(blocks: Iterable[Block]) -> list[Block]:
    return [Block(text)] if (text := one_line(blocks)) else []


def comment_blocks(blocks: Iterable[Block], author: str | None) -> list[Block]:
    if not (text := one_line(blocks)):
        return []
    label = "Comentário" if detect_language(text) == "pt" else "Comment"
    # As a row it is quoted whole, so no sentence of it passes for the document's own.
    return [Block(f"{label} ({author}): {text}" if author else f"{label}: {text}", "row")]


def margin_blocks(blocks: Iterable[Block]) -> list[Block]:
    """Headers and footers, each text once, to follow the document."""
    texts = dict.fromkeys(block.text for block in blocks)
    kept = [Block(text) for text in texts if not _PAGE_NUMBER.fullmatch(text)]
    return [END_OF_SECTION, *kept] if kept else []


def is_frame(rows: Sequence[Sequence[object]]) -> bool:
    """Whether a table only lays out or boxes in its text."""
    return len(rows) == 1 and len(rows[0]) != 2 or all(len(row) < 2 for row in rows)
