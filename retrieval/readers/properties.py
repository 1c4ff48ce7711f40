"""A file's own title and author, without what programs and templates fill in."""

import re
from collections.abc import Sequence

from retrieval.readers.base import Block

_NOBODY = re.compile(
    r"python-\w+|openpyxl|steve canny|apache poi|pptxgenjs|un-?named|\(?anonymous\)?|unknown|unspecified"
    r"|(?:microsoft office |windows )?user|usu[aá]rio(?: do .*)?|admin(?:istra[dt]or)?|aut[h]?or|owner"
    r"|microsoft.*|dell|hp|lenovo|pc|cliente",
    re.I,
)
_OPENING_BLOCKS = 30


def real_author(name: str) -> str:
    return "" if _NOBODY.fullmatch(name.strip()) else name.strip()


def real_title(stated: str, blocks: Sequence[Block]) -> str:
    """Returns the stated title only if the opening text has it, since a copied file inherits its title."""
    opening = " ".join(block.text for block in blocks[:_OPENING_BLOCKS]).casefold()
    return stated.strip() if len(stated.split()) > 1 and stated.strip().casefold() in opening else ""
