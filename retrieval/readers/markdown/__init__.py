"""Markdown, with the additions of the wikis and site builders that export it."""

import re
from dataclasses import replace

from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from retrieval.readers import limits
from retrieval.readers.base import Block, Reading, decode
from retrieval.readers.html import fragment_blocks
from retrieval.readers.html.hidden import CALLOUT_KINDS
from retrieval.readers.links import address_after, picture_text
from retrieval.readers.markdown import source
from retrieval.readers.markdown.front_matter import front_matter_of
from retrieval.readers.markdown.tags import without_tags
from retrieval.readers.struck import is_wholly_struck, struck_text
from retrieval.readers.text import (
    FULL_LINE,
    PARSER_OPTIONS,
    SHORTEST_WRAPPED_LINE,
    opening_title,
    token_blocks,
    with_boxes,
)

_EMBEDDED = "\U0001d0f3"  # around the number of an element that was read as HTML
_PIECES = re.compile(rf"{source.BREAK}|{_EMBEDDED}(\d+){_EMBEDDED}")
_MARKS = re.compile("[\U0001d0f0-\U0001d0f3\U000f0000-\U000f007f]")
_OPEN_COMMENT = re.compile(r"^[ \t]*<!--", re.M)
_ANCHOR_LABELS = ("#", "¶", "§", "🔗", "↩", "↩︎", "\u200b")


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", PARSER_OPTIONS).enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(deflist_plugin).use(myst_role_plugin)
    return parser.use(footnote_plugin, inline=False, move_to_end=False)


_MARKDOWN = _parser()
_BLOCKS_ONLY = _parser().disable("inline")
_INSIDE_HTML = MarkdownIt("commonmark").enable("strikethrough")


def read_markdown(data: bytes) -> Reading:
    limits.check_text(data)
    limits.check_tags(data.count(b"<"))
    text = _MARKS.sub("", re.sub(r"\r\n?", "\n", decode(data)))
    matter = front_matter_of(text)
    text = "\n" * text.count("\n", 0, matter.end) + text[matter.end :]
    text, warning = source.without_comments(source.shielded(text, _BLOCKS_ONLY)), ""
    if comment := _OPEN_COMMENT.search(text):
        text = text[: comment.start()]
        warning = _("A comment opens with <!-- and is never closed, so the text after it was left out.")
    blocks = _blocks(source.without_templates(text))
    title = matter.title or opening_title(blocks)
    if matter.summary and not any(matter.summary in block.text for block in blocks):
        blocks.insert(bool(opening_title(blocks)), Block(matter.summary, location={"line": 1}))
    return Reading(blocks, title, matter.author, matter.published_at, warning, front_matter=matter.lines)


def _blocks(text: str) -> list[Block]:
    embedded: dict[str, list[Block]] = {}

    def embed(html: str) -> str:
        html = _MARKS.sub("", html.replace(source.BREAK, " "))
        number = str(len(embedded))
        embedded[number] = fragment_blocks(
            html if "<pre" in html.lower() else _INSIDE_HTML.renderInline(html)
        )
        return f"{_EMBEDDED}{number}{_EMBEDDED}"

    def content(token: Token) -> list[str | Block]:
        is_code = token.type != "inline"
        written, struck = (token.content, "") if is_code else _inline_text(token)
        if is_wholly_struck(written.replace(source.BREAK, ""), struck):
            return [struck_text(struck)]
        pieces: list[str | Block] = []
        for index, piece in enumerate(_PIECES.split(written)):
            pieces += embedded.get(piece, []) if index % 2 else [_MARKS.sub("", piece)]
        return pieces

    text, numbers = source.numbered_lines(without_tags(text, embed))
    tokens = _MARKDOWN.parse(text)
    for opening, title in zip(tokens, tokens[1:], strict=False):
        if opening.type == "admonition_title_open" and re.fullmatch(CALLOUT_KINDS, title.content, re.I):
            title.children = []
    return [
        replace(block, location={"line": numbers[min(int(block.location["line"]), len(numbers)) - 1]})
        for block in token_blocks(tokens, text, content)
    ]


def _inline_text(token: Token) -> tuple[str, str]:
    """The text, and what was struck out of it."""
    parts: list[str] = []
    withdrawn: list[str] = []
    struck, label_start, address = 0, 0, ""
    line_start, unseen = 0, 0  # a line that its addresses fill was wrapped, however short it reads
    for child in token.children or []:
        struck += child.nesting * (child.tag == "s")
        if child.type in ("softbreak", "hardbreak"):
            is_full = unseen and unseen + sum(map(len, parts[line_start:])) >= SHORTEST_WRAPPED_LINE
            parts.append(f"{FULL_LINE}\n" if is_full else "\n")
            line_start, unseen = len(parts), 0
        elif struck:
            withdrawn.append(child.content)
        elif child.type == "link_open":
            label_start, address = len(parts), str(child.attrs["href"])
            unseen += len(f" ({address})") if child.markup != "autolink" else 0
        elif child.type == "link_close":
            label = "".join(parts[label_start:]).replace(FULL_LINE, "")
            is_note_mark = re.fullmatch(r"\[\d+\]|\^\d+", label)
            if "#" in address and (label in _ANCHOR_LABELS or is_note_mark):
                del parts[label_start:]
            parts.append(address_after(label, address, parts) if label or not withdrawn else "")
        elif child.type == "image":
            parts.append(picture_text(child.content, str(child.attrs["src"])))
        elif child.type == "myst_role":  # {doc}`label <target>`
            parts.append(child.content.partition(" <")[0])
        elif child.type == "code_inline":
            parts.append(child.content.translate(source.SHIELD))
        else:
            parts.append(child.content.replace(source.GONE, "").replace(source.NEW_LINE, "\n"))
    return re.sub(" {2,}", " ", with_boxes("".join(parts)).translate(source.UNSHIELD)), "".join(withdrawn)
