"""HTML typed in Markdown. Markdown goes on inside most tags, and "<your name>" is no tag at all."""

import re
from collections import defaultdict
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser

from retrieval.readers.html import fragment_blocks
from retrieval.readers.html.hidden import is_hidden
from retrieval.readers.html.walk import BLOCK_TAG
from retrieval.readers.links import picture_text
from retrieval.readers.markdown.source import BREAK, GONE, NEW_LINE, SHIELD, UNSHIELD, gone, named_text
from retrieval.readers.struck import is_name

_TAG = re.compile(
    r"""<(?P<closes>/?)(?P<name>[A-Za-z][A-Za-z\d-]*+(?:[:.][A-Za-z-]++)?)"""
    r"""(?P<attributes>(?:\s(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|[^<>])*+)?/?)>"""
)
_OFTEN_ALONE = re.compile("br|hr|wbr|img|p|li|div|center|details|summary|t[dhr]|del|strike")
_STRUCK = ("del", "s", "strike")
_UNREAD = (*_STRUCK, "script", "style", "template", "noscript", "svg", "iframe", "nav", "head")
_READ_AS_HTML = re.compile("table|[dou]l|pre|h[1-6]")
_FIELD = ("input", "select", "textarea")
_ADDRESS = re.compile(r"""\bhref\s*=\s*["']?(https?://[^\s"'<>]+|mailto:[^\s"'<>]+)""", re.I)
_POWER = re.compile(r"\[?\d+(?:</sup>|\]\()", re.I)
_NOTE_MARK = re.compile(
    r"""(?:\[\W{0,2}\w{1,3}\W{0,2}\]\(#[^()]*\)|<a [^<>]*href=["']#[^<>]*>[^<>]{1,5}</a>)</sup>"""
)
_DESCRIPTION = re.compile(r'\balt="([^"]*)"')
_END_OF_PARAGRAPH = re.compile(r"\n[ \t]*(?:\n|[-*+#] |\d+\. )| \||\Z")
_OPENING = re.compile(r"(?:\||^[ \t>]*+(?:[-*+]|\d+[.)])[ \t])(?:[ \t*_]|\[[ xX]\]|\[|<[^<>]*>)*+\Z", re.M)
_END_OF_CELL = re.compile(r"[ \t*_]*\|")


def without_tags(text: str, embed: Callable[[str], str]) -> str:
    """Removes tags, and hidden elements whole. `embed` gives what stands for a table, a list or the like."""
    tags = list(_TAG.finditer(text))
    closers = _closers(tags)
    endings: dict[int, str] = {}  # by position, what a link's closing tag becomes
    parts, done = [], 0
    for tag in tags:
        name, closer = tag["name"].lower(), closers.get(tag.start())
        is_evident = tag["closes"] or "=" in tag["attributes"] or tag["attributes"].endswith("/")
        is_alone = _OFTEN_ALONE.fullmatch(name) and not tag["attributes"].strip()
        if tag.start() < done or not (closer or is_evident or is_alone):
            continue
        end, element_end = tag.end(), (closer or tag).end()
        if tag["closes"]:
            shown = endings.get(tag.start(), BREAK if BLOCK_TAG.fullmatch(name) else "")
        elif name in _FIELD:
            field = text[tag.start() : element_end].translate(UNSHIELD)
            shown, end = " ".join(block.text for block in fragment_blocks(field)) + " ", element_end
        elif _is_hidden(name, tag["attributes"]) or (name == "sup" and _NOTE_MARK.match(text, end)):
            shown, end = "", element_end
            if not closer and name in _STRUCK and (paragraph := _END_OF_PARAGRAPH.search(text, end)):
                end = paragraph.start()
            if name in _STRUCK or "line-through" in tag["attributes"]:
                shown = _struck_stand_in(tag, end)
        elif closer and _READ_AS_HTML.fullmatch(name):
            shown, end = embed(text[tag.start() : element_end].translate(UNSHIELD)), element_end
        elif closer and name == "a" and (address := _ADDRESS.search(tag["attributes"])):
            shown, endings[closer.start()] = "[", f"](<{address[1]}>)".translate(SHIELD)
        else:
            shown = _opening(name, tag)
        parts += [text[done : tag.start()], shown, gone(text[tag.start() : end])]
        done = end
    return "".join(parts) + text[done:]


def _struck_stand_in(tag: re.Match[str], end: int) -> str:
    """Tildes for a struck element that opens a cell or an item. Only whether it was a name matters."""
    text, start = tag.string, tag.start()
    was = _TAG.sub("", text[tag.end() : end]).strip()
    if not was or not (_OPENING.search(text, max(start - 80, 0), start) or _END_OF_CELL.match(text, end)):
        return ""
    return f"{GONE}~~{'name' if is_name(was) else 0}~~"


def _is_hidden(name: str, attributes: str) -> bool:
    if name in _UNREAD or not re.search("hidden|none|line-through|footnote|headerlink", attributes, re.I):
        return name in _UNREAD
    node = LexborHTMLParser(f"<span {attributes}>").css_first("span")
    return node is not None and is_hidden(node)


def _opening(name: str, tag: re.Match[str]) -> str:
    if name == "br":
        return NEW_LINE
    if name == "img" and (description := _DESCRIPTION.search(tag["attributes"])):
        return picture_text(" ".join(description[1].split()), tag["attributes"])
    if name == "sup" and _POWER.match(tag.string, tag.end()):
        return "^"
    is_component = tag["name"][0].isupper() and not tag["name"].isupper()  # of MDX
    if is_component and (title := named_text(tag["attributes"])):
        return f"{BREAK}{' '.join(title.split())}{BREAK}"
    return BREAK if BLOCK_TAG.fullmatch(name) else GONE


def _closers(tags: list[re.Match[str]]) -> dict[int, re.Match[str]]:
    """The closing tag of each tag that has one, by the position of the opening one."""
    opened: dict[str, list[int]] = defaultdict(list)
    closers = {}
    for tag in tags:
        same = opened[tag["name"].lower()]
        if not tag["closes"] and not tag["attributes"].endswith("/"):
            same.append(tag.start())
        elif tag["closes"] and same:
            closers[same.pop()] = tag
    return closers
