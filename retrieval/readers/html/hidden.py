"""What a page holds and is not its text: hidden or struck-out elements, navigation, marks."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

# The words that head a callout when its author gave it no title.
CALLOUT_KINDS = (
    "note|tip|hint|info|important|warning|caution|danger|attention|error|seealso|abstract|summary|todo"
    "|success|question|failure|bug|example|quote"
)
_NEVER_CONTENT = re.compile(
    "head|script|style|template|noscript|svg|iframe|object|canvas|select|datalist|nav|title"
)
_FURNITURE = re.compile(r"\b(?:nav|navbar|menu|breadcrumbs?|sidebar|footer|toc|pagination|skip|share)", re.I)
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_FOLDED = re.compile("tab|collaps|accordion|panel|answer|faq|expand-content", re.I)
_MARK = re.compile(
    r"(?<!\S)(?:mw-editsection|mw-cite-backlink|mw-jump-link|printfooter|catlinks|siteSub|headerlink|hash-link"
    r"|footnote-(?:back)?ref(?:erence)?|reversefootnote|doc-noteref|doc-backlink|text-placeholder|aui-icon"
    r"|linenos)(?!\S)"
)
_STRUCK_CLASS = re.compile(r"(?<!\S)(?:text-decoration-)?line-through(?!\S)")
_CALLOUT_TITLE = re.compile("admonition-title|markdown-alert-title|admonitionHeading|callout-title")
_ANCHOR_LABEL = re.compile(r"[#¶]|(?P<note>\[\w{1,3}\]|[§🔗↩↑^]\ufe0e?)")
_CLASS_SELECTOR = re.compile(r"\w*+\.([\w-]+)")
_TICKED_OFF = re.compile("checked|done|complete")


def tidy(text: str) -> str:
    return " ".join(re.sub("[\u200b\u00ad\ufeff]", "", text).split())


def names_of(node: LexborNode) -> str:
    attributes = node.attributes
    return " ".join(attributes.get(name) or "" for name in ("class", "id", "role"))


def mark_struck_classes(page: LexborHTMLParser) -> None:
    """Google Docs strikes text out with a class. Notion does so to a finished task, which still holds."""
    struck = set()
    for rule in (rule for sheet in page.css("style") for rule in sheet.text().split("}")):
        selectors, _brace, style = rule.rpartition("{")
        if "line-through" in style:
            found = (_CLASS_SELECTOR.fullmatch(selector.strip()) for selector in selectors.split(","))
            struck |= {each[1] for each in found if each and not _TICKED_OFF.search(each[1])}
    for node in page.css("[class]") if struck else []:
        if struck.intersection((node.attributes["class"] or "").split()):
            node.attrs["style"] = "text-decoration: line-through"


def is_struck(node: LexborNode) -> bool:
    attributes = node.attributes
    if node.tag in ("s", "del", "strike") or "line-through" in (attributes.get("style") or "").lower():
        return True
    return bool(_STRUCK_CLASS.search(attributes.get("class") or ""))


def is_hidden(node: LexborNode) -> bool:
    tag, attributes, names = node.tag or "", node.attributes, names_of(node)
    style = (attributes.get("style") or "").lower()
    if _NEVER_CONTENT.fullmatch(tag) or attributes.get("role") in ("navigation", "search", "menu", "menubar"):
        return True
    if is_struck(node):
        return True  # an old price or a revoked clause, which must not be quoted as if it held
    if _MARK.search(names) or (tag == "sup" and "reference" in names):
        return True
    if "hidden" in attributes or _INVISIBLE.search(style):
        return not _FOLDED.search(names)  # a closed tab or answer is one click away
    # The questions of a folding list are buttons.
    return tag == "button" and "aria-expanded" not in attributes and not _FOLDED.search(names)


def may_be_furniture(node: LexborNode) -> bool:
    """Whether it takes the element's whole text to tell, which `is_furniture` reads."""
    names = names_of(node)
    is_named = _FURNITURE.search(names) or _CALLOUT_TITLE.search(names)
    return node.tag in ("a", "header", "footer", "aside") or bool(is_named)


def is_furniture(node: LexborNode) -> bool:
    text, names = tidy(node.text()), names_of(node)
    if _CALLOUT_TITLE.search(names):
        return bool(re.fullmatch(CALLOUT_KINDS, text, re.I))
    if node.tag == "a":
        label, is_inward = _ANCHOR_LABEL.fullmatch(text), (node.attributes.get("href") or "").startswith("#")
        is_raised = text.isdigit() and node.parent is not None and node.parent.tag == "sup"
        if (label and not label["note"]) or (is_inward and (label or is_raised)):
            return True
        if not _FURNITURE.search(names):
            return False
    if node.css_first("h1, main, article"):
        return False
    return sum(len(tidy(link.text())) for link in node.css("a[href]")) > 0.6 * len(text)


def is_left_out(node: LexborNode) -> bool:
    return is_hidden(node) or (may_be_furniture(node) and is_furniture(node))
