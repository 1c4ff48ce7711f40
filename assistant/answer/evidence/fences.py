"""Putting people's and documents' text into a prompt as data."""

import re

_TAG_OPENING = re.compile(r"[<＜﹤](?! ?[=\d])")  # "< 5 kg" stays as it is


def fence(tag: str, text: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>\n{inert(text)}\n</{tag}>"


def inert(text: str) -> str:
    """Replaces "<", so that the text can't open or close a tag of ours or of a chat template."""
    return _TAG_OPENING.sub("‹", text)
