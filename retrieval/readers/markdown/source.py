"""Markdown before it is parsed: without comments, and without what a wiki expands ahead of its parser."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt

from retrieval.readers.html.hidden import CALLOUT_KINDS

# GONE holds the place of what was removed, so that the rest parses as before. These marks are rare
# symbols, since emphasis opens and closes beside a symbol as it does beside a tag.
GONE, BREAK, NEW_LINE = "\U0001d0f0", "\U0001d0f1", "\U0001d0f2"
_LOST_LINE = "\r"  # free, once line ends are all "\n"
# Code has stand-ins for the characters that open markup, so that no pattern here matches in it.
_OPENERS = "<{[%:=^~!?(/"
SHIELD = {ord(each): 0xF0000 + ord(each) for each in _OPENERS}
UNSHIELD = {stand_in: code for code, stand_in in SHIELD.items()}

_HIGHLIGHT = re.compile(r"^([ \t]*)\{(?:%-?|\{[<%]) ?(?:end|/ ?)?highlight\b[^{}\n]*\}\}?[ \t]*$", re.M)
_CALLOUT_FENCE = re.compile(rf"(?:\{{|ad-)({CALLOUT_KINDS}|admonition|dropdown|card|tab-\w+)\b\}}?(.*)")
_NAVIGATION_FENCE = re.compile(r"\{(?:toctree|contents|image|include)\}|(?:toc|table-of-contents)$")
_SPAN = re.compile(r"\\[!-~]|(?<!`)(`{1,5})(?!`)(?:[^\n]|\n(?![ \t]*\n)){1,1000}?(?<!`)\1(?!`)")
_RAW = {r"\{%-? ?raw ?-?%\}": r"\{%-? ?endraw ?-?%\}"}
_COMMENTS = {
    "<!--": "--!?>",
    r"\{%-? ?comment ?-?%\}": r"\{%-? ?endcomment ?-?%\}",
    r"\{\{[<%] ?comment ?[>%]\}\}": r"\{\{[<%] ?/ ?comment ?[>%]\}\}",
    r"\{::comment\}": r"\{:/(?:comment)?\}",
    r"\{\{?/\*": r"\*/\}\}?",
    r"\{# ": r"#\}",
    r"\{--": r"--\}",
    r"""(?<![\w%'"])%%(?=[^\n]*?%%)|(?<![^\n])%%(?=\s)""": "%%",
}
_TEMPLATED_ADDRESS = re.compile(r"\]\(([^()\n{]*\{[{%][^()\n]*)\)")
_TEMPLATE_TAG = re.compile(r"\{%-?\s*+([\w-]+)([^{}]*)%\}|\{\{[<%]\s*+(/? ?[\w./-]++)([^{}]*)[>%]\}\}")
_WITHOUT_TEXT = re.compile(
    r"if|elsif|elif|unless|case|when|for|assign|set|capture|(?:rel)?ref|.*(?:icon|image).*"
)
_NAMED_TEXT = re.compile(r"""\b(?:title|label|header|summary|caption|text|content)=(?:"([^"]*)"|'([^']*)')""")
_FIRST_TEXT = re.compile(r'\s*"([^"]*)"')
_NO_TEXT = re.compile(rf"{CALLOUT_KINDS}|(?!http)\S*(?:/\S*+|\.\w{{2,4}})", re.I)
_BEFORE_MARKER = re.compile(rf"^([ \t]*+)(?:{GONE} ?)++(?=#+ |\|)")
_LINE = r"^(?P<indent>[ \t>]*+)"
_ADMONITION = rf' (?:(?i:{CALLOUT_KINDS})\b|[a-z-]+ *$|[\w -]{{1,40}} ".*" *$)'


def gone(source: str) -> str:
    """What stands for removed text. It keeps the count of lines."""
    return GONE + _LOST_LINE * (source.count("\n") + source.count(_LOST_LINE))


def named_text(attributes: str) -> str:
    """The title or caption that a component is given."""
    return BREAK.join(double or single for double, single in _NAMED_TEXT.findall(attributes))


def _template_text(tag: re.Match[str]) -> str:
    name, arguments = tag[1] or tag[3], tag[2] or tag[4] or ""
    text = named_text(arguments)
    if text:
        text += BREAK
    elif (first := _FIRST_TEXT.match(arguments)) and not _NO_TEXT.fullmatch(first[1][:200]):
        text = first[1]
    elif name == "embed":
        text = _address_in(arguments)
    return ("" if _WITHOUT_TEXT.fullmatch(name) else " ".join(text.split())) + gone(tag[0])


def _address_in(text: str) -> str:
    return found[0] if (found := re.search(r"https?://[^\s\"'{}]+", text)) else ""


def _wiki_label(link: re.Match[str]) -> str:
    target, _bar, label = link[2].replace("\\|", "|").partition("|")
    if link[1] and re.search(r"\.\w{2,4}(?:#|$)", target):  # an embedded file
        return GONE
    return label.strip() or " > ".join(part for part in target.split("#") if part[:1] not in "^")


def _callout_title(opening: re.Match[str]) -> str:
    rest = opening["rest"].strip()
    title = named_text(rest) or re.sub(r"\{[^{}]*\}$", "", rest).strip(' []"|')
    return opening["indent"] + title + BREAK


_REWRITES: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (_TEMPLATED_ADDRESS, lambda link: f"]({_address_in(link[1]) or '_' * len(link[1])})"),
    (_TEMPLATE_TAG, _template_text),
    # Tables of contents, MyST's targets and options, and MDX's imports.
    (
        re.compile(
            r"^[ \t]*+(?:(?i:\[\[?_?toc_?\]\]?|__(?:no)?toc__|(?:[*-]|1\.) .*\n[ \t]*\{: ?toc ?\})"
            r"|\([\w:.-]+\)="
            r"|:(?:class|name|open|color|icon|width|align|sync):.*"
            r"|import (?:(?:[\w*, ]{1,80}|[\w, ]{0,80}\{[^{}]{1,500}\}) from )?['\"][^'\"\n]+['\"];?"
            r"|export (?:const \w+ = (?:[^\n{]*|\{\n(?:[ \t].*\n)*+\};?|.*\};?)|default \w+;?))[ \t]*$",
            re.M,
        ),
        lambda found: gone(found[0]),
    ),
    (re.compile(rf"{_LINE}(?::::++|///(?= |$)) *+[{{]?\.?[\w-]*+\}}?(?P<rest>.*)", re.M), _callout_title),
    (re.compile(r"^(?P<indent>[ \t]*+>[ \t>]*+)\[![\w-]+\][+-]?(?P<rest>.*)", re.M), _callout_title),
    (re.compile(rf'{_LINE}===[+!]? (?=".*" *$)', re.M), r"\1!!! tab "),
    # The plugins would take "!!! Never park" for an admonition, and "~ 5 days" for a definition.
    (re.compile(rf"{_LINE}(?=(?:!!!|\?\?\?\+?+)(?!{_ADMONITION})|~[ \t])", re.M), r"\1\\"),
    (re.compile(r"(!?)\[\[(?=[^\W\d]|#|\d[^\[\]\n,]{3})([^\[\]\n]{1,300})\]\](?!\()"), _wiki_label),
    # Anchors and classes: {#id}, {: .class}, { width=50% }, and Obsidian's ^id.
    (
        re.compile(
            r"\\?\{(?::[ .#:\w][^{}\n]*| ?[#.][^\W\d][^{}\n]*)\}|(?<=\))\{ ?[\w-]+=[^{}\n]*\}"
            r"| \^(?=[a-z\d]*[a-z])[a-z\d]{6}$",
            re.M,
        ),
        GONE,
    ),
    (re.compile(r"^(#+ [^{\n]*)\{#[^{}\n]*\}", re.M), r"\1"),
    (re.compile(r"(?<![\w=])==(?=[^\s=])([^=\n]{1,500})(?<=\S)==(?![\w=])"), r"\1"),
    # GitHub strikes out with one tilde too, and GitLab with {- -}.
    (
        re.compile(r"(?<![\w~\\/])~(?=[\w$€£])[^~\n|]{1,200}(?<=[\w.%])~(?![\w~/])|\{-[^{}\n]*-\}"),
        lambda struck: f"<s>{struck[0].strip('~{-}').replace('<', '')}</s>",
    ),
    (re.compile(r"\{\+\+? ?([^{}\n+]*)\+?\+\}"), r"\1"),
]


def shielded(text: str, parser: MarkdownIt) -> str:
    """Gives code its stand-ins. Fences that hold prose lose their fence."""
    lines = _HIGHLIGHT.sub(r"\1```", text).split("\n")
    for _nesting in range(3):
        code = [
            (token, range(*token.map))
            for token in parser.parse("\n".join(lines))
            if token.type in ("fence", "code_block") and token.map
        ]
        callouts = [(token, span) for token, span in code if _CALLOUT_FENCE.match(token.info.strip())]
        for token, span in callouts:
            indent = lines[span[0]].partition(token.markup)[0]
            if lines[span[-1]].strip().startswith(token.markup):
                lines[span[-1]] = GONE
            lines[span[0]] = indent + _CALLOUT_FENCE.sub(r"\2", token.info.strip()).strip() + BREAK
        if not callouts:
            break
    for token, span in code:
        is_navigation = _NAVIGATION_FENCE.match(token.info.strip())
        for number in span:
            lines[number] = GONE if is_navigation else lines[number].translate(SHIELD).replace("`", "\0")
    text = _SPAN.sub(lambda span: span[0].translate(SHIELD), "\n".join(lines)).replace("\0", "`")
    return _between(text, _RAW, lambda inside: GONE + inside.translate(SHIELD) + GONE)


def without_comments(text: str) -> str:
    return _between(text, _COMMENTS, gone)


def without_templates(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _between(text: str, closers: dict[str, str], replace: Callable[[str], str]) -> str:
    """Replaces each opener, its closer and what they enclose. An opener that is never closed stays."""
    parts, done = [], 0
    pending = dict(enumerate(map(re.compile, closers.values()), 1))
    for opener in re.finditer("|".join(f"({each})" for each in closers), text):
        kind = opener.lastindex or 0
        if opener.start() < done or kind not in pending:
            continue
        if closer := pending[kind].search(text, opener.end()):
            parts += [text[done : opener.start()], replace(text[opener.end() : closer.start()])]
            done = closer.end()
        else:
            del pending[kind]
    return "".join(parts) + text[done:]


def numbered_lines(text: str) -> tuple[str, list[int]]:
    """The text to parse, and the line of the file that each of its lines came from."""
    lines = text.translate(UNSHIELD).split("\n")
    kept: list[str] = []
    numbers: list[int] = []
    number = 1
    for written, following in zip(lines, [*lines[1:], ""], strict=True):
        line = written.replace(_LOST_LINE, "")
        if not line.strip() or line.strip(f" \t{GONE}{BREAK}"):
            kept.append(_BEFORE_MARKER.sub(r"\1", line).rstrip(GONE) if "|" in line or "#" in line else line)
        elif following.startswith(("    ", "\t")):  # a blank line would make it code
            kept += [line] if BREAK in line else []
        elif not (kept and kept[-1].lstrip().startswith("|") and following.lstrip().startswith("|")):
            kept.append("")
        numbers += [number] * (len(kept) - len(numbers))
        number += 1 + len(written) - len(line)
    return "\n".join(kept), numbers
