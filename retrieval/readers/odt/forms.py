"""What the form fields of an OpenDocument text show."""

from lxml.etree import _Element

from retrieval.readers.odt.styles import attributes, count, local
from retrieval.readers.word.fields import chosen
from retrieval.readers.word.symbols import box


def controls(content: _Element) -> dict[str, str]:
    """The text of each control by its id. Controls are defined apart from where they stand."""
    nodes = content.iterfind(".//{*}forms//{*}*")
    return {stated["id"]: _control(node, stated) for node in nodes if "id" in (stated := attributes(node))}


def _control(node: _Element, stated: dict[str, str]) -> str:
    match local(node.tag):
        case "checkbox":
            return f" {box(_current(stated, 'state') == 'checked')} {stated.get('label', '')} "
        case "radio":
            return f" {box(_current(stated, 'selected') == 'true')} {stated.get('label', '')} "
        case "listbox":
            options = [attributes(option) for option in node.iterfind("{*}option")]
            picked = [each for each in options if each.get("current-selected") == "true"]
            picked = picked or [each for each in options if each.get("selected") == "true"]
            return ", ".join(chosen([each.get("label", "")], 0) for each in picked)
        case "fixed-text" | "frame":
            return stated.get("label", "")
        case "password" | "hidden" | "button":
            return ""
    return _current(stated, "value")


def _current(stated: dict[str, str], name: str) -> str:
    return stated.get(f"current-{name}", stated.get(name, ""))


def fieldmark(node: _Element) -> str:
    """A tick box or drop-down that came from Word."""
    settings = [(each.get("name"), each.get("value", "")) for each in map(attributes, node.iterfind("*"))]
    kind = attributes(node).get("type", "")
    if kind.endswith("FORMCHECKBOX"):
        return box(dict(settings).get("Checkbox_Checked") == "true")
    entries = [text for name, text in settings if name == "Dropdown_ListEntry"]
    return chosen(entries, count(dict(settings).get("Dropdown_Selected"), -1))
