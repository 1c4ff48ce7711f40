"""What a reader needs of a link or a picture, in Markdown and HTML."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

_VAGUE = re.compile(
    r"(?:(?:click|see|go|available|clique|clicando|veja|acesse) )?(?:here|aqui|this|there)"
    r"|(?:(?:this|that|the|the following|[nd]?es[st][ea]|n?[oa]) )?(?:link|url|form|formul[aá]rio|e-?mail)"
    r"|(?:this|[nd]?es[st][ea])(?: [\w-]+){1,2}|(?:web ?)?site|(?:e-?mail|contact|write to) us",
    re.I,
)
_SAYS_WHERE = re.compile(
    r"\b(?:(?:is|are|available|found) (?:at|on)|(?:está|estão|ficam?|disponíve\w+) (?:em|n[oa])) (?:the )?$"
)
_REDIRECT = re.compile(r"https://www\.google\.com/url\?q=([^&]+)")  # around every link from Google Docs
_LONGEST_ADDRESS = 500
_BADGE = re.compile(r"shields\.io|badgen\.net|\bbadges?\.svg|/badges?/|//badge\.|travis-ci\.|codecov\.io")
_NO_DESCRIPTION = re.compile(
    r".*\.(?:png|jpe?g|gif|svg|webp|bmp|tiff?|avif)|[\dx]*"
    r"|(?:image[mn]?|img|picture|untitled|alt(?: text)?|screen ?shot|pasted image)(?:[\d _.:-]|at|[ap]m)*",
    re.I,
)


def address_after(label: str, address: str, written: Sequence[str]) -> str:
    """The address in brackets, if the sentence says nothing without it. `written` ends in the label."""
    if len(address) > _LONGEST_ADDRESS or not address.startswith(("http://", "https://", "mailto:")):
        return ""
    label, so_far = " ".join(label.split()), " ".join("".join(written[-6:])[-300:].split())
    if not (_VAGUE.fullmatch(label.strip(".:!")) or _SAYS_WHERE.search(so_far.removesuffix(label))):
        return ""
    if redirect := _REDIRECT.match(address):
        address = unquote(redirect[1])
    return f" ({address.removeprefix('mailto:')})"


def picture_text(description: str, address: str) -> str:
    """The picture's description, unless it is a badge or only has a file's name."""
    description = re.sub(r"\|[\dx]+$", "", description)  # Obsidian's size
    is_badge = _BADGE.search(address[:_LONGEST_ADDRESS])
    return "" if is_badge or _NO_DESCRIPTION.fullmatch(description.strip()) else description
