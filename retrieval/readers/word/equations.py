"""Equations on one line, with brackets only where the meaning needs them: "1/30", "(1+i)^12"."""

import re
from collections.abc import Callable, Iterable

from lxml.etree import _Element

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_TERM = r"(?:\d+(?:[.,]\d+)*%?|[^\W\d_]+|[∞*′'])"
_SINGLE = re.compile(_TERM)
_FACTOR = re.compile(rf"√?{_TERM}(?:[_^]-?{_TERM}){{0,2}}!?")
_SCRIPT = re.compile(rf"[-−+]?{_TERM}|[-−+]")
_SCRIPTS = ("sSub", "sSup", "sSubSup", "limLow", "limUpp")
_MATHML_SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_SET_APART = {"rad", "nary", "func", "msqrt", "mroot", *_SCRIPTS, *_MATHML_SCRIPTS}
_EDGE = "\u2063"  # an invisible separator
_TIGHT_EDGE = re.compile(rf"(?:(?<=[^\W_])|(?<=\d[.,])){_EDGE}++(?=[^\W_])")


def inline(equation: str) -> str:
    """Marks an equation's ends for `spaced`. A lone variable may be part of a word, as in "nth"."""
    return f"{_EDGE}{equation}{_EDGE}" if equation.strip() and not equation.isalpha() else equation


def spaced(text: str) -> str:
    """Parts each equation from a figure or word typed against it: 3 and 1/4 are not 31/4."""
    return _TIGHT_EDGE.sub(" ", text).replace(_EDGE, "")


def office_math(node: _Element, run_text: Callable[[_Element], str]) -> str:
    """An equation in Word's markup. `run_text` reads a run, which may be hidden or in a symbol font."""
    kind = _name(node)
    if kind == "r":
        return run_text(node).replace("&", "") if _in_array(node) else run_text(node)
    parts = [(_name(each), office_math(each, run_text)) for each in node if not _name(each).endswith("Pr")]
    named, members = dict(parts), [text for name, text in parts if name == "e"]
    base = named.get("e", "")

    def setting(name: str, default: str = "") -> str:
        found = node.find(f"{M}{kind}Pr/{M}{name}")
        return default if found is None else found.get(f"{M}val", "on")

    if not any(named.values()) and kind != "nary":
        return ""
    match kind:
        case "f" if setting("type") == "noBar":
            return f"{named.get('num', '')}; {named.get('den', '')}"
        case "f":
            return fraction(named.get("num", ""), named.get("den", ""))
        case "sSub" | "sSup" | "sSubSup":
            return _scripted(base, named.get("sub", ""), named.get("sup", ""))
        case "sPre":
            return _scripted("", named.get("sub", ""), named.get("sup", "")) + f" {base}"
        case "limLow":
            return _scripted(base, named.get("lim", ""), "")
        case "limUpp":
            return _scripted(base, "", named.get("lim", ""))
        case "rad":
            return root(base, "" if setting("degHide") in ("1", "on", "true") else named.get("deg", ""))
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(members) + setting("endChr", ")")
        case "nary":
            sign = _scripted(setting("chr", "∫"), named.get("sub", ""), named.get("sup", ""))
            return f"{sign} ({base})" if re.search("[-−+]", _outline(base)) else f"{sign} {base}"
        case "func":
            return named.get("fName", "") + (base if _outline(base) == "x" != base else f"({base})")
        case "acc" | "bar":
            return _grouped(base, _SINGLE) + setting("chr", "\u0302" if kind == "acc" else "\u0305")
        case "phant" if setting("show") in ("0", "off", "false"):
            return ""
        case "mr":
            return ", ".join(members)
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(text for _, text in parts if text)
    return _in_turn(parts)


def mathml(node: _Element) -> str:
    """An equation in the markup that OpenDocument uses."""
    kind = _name(node)
    if kind in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [(_name(each), mathml(each)) for each in node]
    texts = [text for _, text in parts]
    first, second, third = [*texts, "", "", ""][:3]
    match kind:
        case "mi" | "mn" | "mo" | "mtext" | "ms":
            return node.text or ""
        case "mspace":
            return " "
        case "mfrac":
            return fraction(first, second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripted(first, second, third)
        case "msup" | "mover":
            return _scripted(first, "", second)
        case "msqrt":
            return root(_in_turn(parts), "")
        case "mroot":
            return root(first, second)
        case "mfenced":
            return node.get("open", "(") + ", ".join(texts) + node.get("close", ")")
        case "mtr":
            return ", ".join(texts)
        case "mtable":
            return "; ".join(texts)
    return _in_turn(parts)


def fraction(above: str, below: str) -> str:
    return f"{_grouped(above, _FACTOR)}/{_grouped(below, _FACTOR)}"


def root(base: str, degree: str) -> str:
    if degree.strip() in ("", "2"):
        return f"√{_grouped(base, _SINGLE)}"
    return _scripted(base, "", fraction("1", degree))


def _scripted(base: str, lower: str, upper: str) -> str:
    text = _grouped(base, _SINGLE) if len(base) > 1 else base
    scripts = (("_", lower), ("^", upper))
    return text + "".join(sign + _grouped(script, _SCRIPT) for sign, script in scripts if script.strip())


def _in_turn(parts: Iterable[tuple[str, str]]) -> str:
    """Joins neighbours so that none runs into the next: 1 and 1/2 are not 11/2."""
    filled = [(kind, text) for kind, text in parts if text]
    pieces: list[str] = []
    for (kind, text), (_, following) in zip(filled, [*filled[1:], ("", "")], strict=False):
        before = pieces[-1][-1] if pieces else " "
        touches = following[:1].isalnum() or following[:1] in ("(", "[", "√")
        if kind in ("f", "mfrac"):
            if touches or before in "/÷" or before.isalpha():
                text = f"({text})"
            elif before.isdigit():
                text = f" {text}" if re.fullmatch(r"\d+/\d+", text) else f"({text})"
        elif kind in _SET_APART and touches and text[-1] != ")":
            text += " "
        pieces.append(text)
    return "".join(pieces)


def _grouped(text: str, needs_none: re.Pattern[str]) -> str:
    text = text.strip()
    return text if needs_none.fullmatch(_outline(text)) else f"({text})"


def _outline(text: str) -> str:
    """The text with each bracketed group as one "x". A group's neighbours are set off by a space."""
    kept: list[str] = []
    depth = 0
    for piece in filter(None, re.split(r"([()\[\]{}])", text)):
        if piece in "([{":
            if not depth:
                kept.append(" x" if kept and kept[-1][-1] not in "^_√" else "x")
            depth += 1
        elif piece in ")]}" and depth:
            depth -= 1
        elif not depth:
            kept.append(f" {piece}" if kept and piece[0].isalnum() else piece)
    return "".join(kept)


def _in_array(run: _Element) -> bool:
    """Whether "&" only aligns the lines."""
    return next(run.iterancestors(f"{M}eqArr"), None) is not None


def _name(node: _Element) -> str:
    return str(node.tag).rpartition("}")[2]
