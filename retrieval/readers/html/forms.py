"""A page's tick boxes and filled fields, written into its text."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from retrieval.readers.html.hidden import is_hidden, names_of

BOXES = "☐☒"
_NO_VALUE = ("hidden", "password", "submit", "button", "reset", "image", "file", "search")
# Themes open their menus and tabs with boxes.
_SWITCH = re.compile(r"md-toggle|md-option|dropdown|sidebar|\bnav\b|sd-tab|(?<!\S)__|\bbutton$")
_DRAWN_BOXES = ".checkbox-on, .checkbox-off, [role=checkbox]:not(input, img), [role=radio]:not(input, img)"
_TASKS = ".inline-task-list > li, li[data-checked], ul[data-checked] > li"


def write_fields(page: LexborHTMLParser) -> None:
    for node in page.css(f"{_DRAWN_BOXES}, {_TASKS}"):
        first = next(node.iter(), None)
        beside = node.prev
        if not any(each is not None and each.tag == "input" for each in (first, beside)):
            _open_with(node, BOXES[_is_ticked(node)])
    boxes = []
    for node in page.css("input, select, textarea"):
        if (node.attributes.get("type") or "").lower() in ("checkbox", "radio"):
            boxes += [] if _SWITCH.search(names_of(node)) else [node]
        elif value := _value(node):
            label = _neighbour(node, "prev")
            is_bare = label is not None and label.tag == "label" and label.text().strip()[-1:].isalnum()
            if label is not None and is_bare:
                label.insert_after(":")
            node.insert_before(f" {value} ")
    # Where the last box of a line has no text after it, each label stands before its box.
    trailing = {box.parent.mem_id for box in boxes if box.parent and _ends_line(box)}
    places = [_label_before(box) if box.parent and box.parent.mem_id in trailing else box for box in boxes]
    for box, place in zip(boxes, places, strict=True):
        place.insert_before(f" {BOXES['checked' in box.attributes]} ")


def _is_ticked(node: LexborNode) -> bool:
    states = [node.attributes.get("aria-checked"), node.attributes.get("data-checked")]
    states.append(node.parent.attributes.get("data-checked") if node.parent else None)
    return "true" in states or not {"checked", "checkbox-on"}.isdisjoint(names_of(node).split())


def _open_with(node: LexborNode, box: str) -> None:
    if node.tag == "li" and node.child is not None:
        node.child.insert_before(f"{box} ")
    elif not is_hidden(node) or node.tag in ("button", "svg"):
        node.insert_before(f" {box} ")


def _value(node: LexborNode) -> str:
    attributes = node.attributes
    if node.tag == "select" and "hidden" not in attributes:
        chosen = node.css("option[selected]:not([disabled], [value=''])")
        return ", ".join(option.text().strip() for option in chosen)
    if node.tag != "input" or is_hidden(node) or (attributes.get("type") or "").lower() in _NO_VALUE:
        return ""  # a text area's value is its text
    return attributes.get("value") or ""


def _neighbour(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    while other is not None and other.is_text_node and not (other.text_content or "").strip():
        other = getattr(other, side)
    return other


def _ends_line(box: LexborNode) -> bool:
    following = _neighbour(box, "next")
    return following is None or following.tag == "br"


def _label_before(box: LexborNode) -> LexborNode:
    label = _neighbour(box, "prev")
    if label is None or not (label.is_text_node or label.tag in ("label", "span", "b", "strong")):
        return box
    text = label.text().strip()
    if not label.is_text_node or ": " not in text:
        return box if text.endswith((":", "?")) else label
    question, _colon, answer = text.rpartition(": ")  # "Insured: Yes"
    label.insert_before(f" {question}: ")
    box.insert_before(answer)
    label.decompose()
    return box.prev or box
