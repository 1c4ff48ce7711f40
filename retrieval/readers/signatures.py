"""Telling from a file's first bytes that it is not what its name says."""

import re

from retrieval.readers.base import Unreadable

_COMPOUND = b"\xd0\xcf\x11\xe0"
_PACKAGES = {".docx": b"word/", ".xlsx": b"xl/", ".pptx": b"ppt/"}
_SAME_AS = {".xlsm": ".xlsx"}
_OLD_OFFICE = {".doc": ".docx", ".xls": ".xlsx", ".ppt": ".pptx", ".rtf": ".docx"}
_OLD_OFFICE |= {".odt": ".docx", ".ods": ".xlsx", ".odp": ".pptx"}
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*")
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)


def refuse_old_format(suffix: str) -> None:
    if suffix in _OLD_OFFICE:
        raise Unreadable(f"{suffix} files can't be read. Save it as {_OLD_OFFICE[suffix]} or as a PDF.")


def refuse_misnamed(suffix: str, data: bytes) -> None:
    expected = _SAME_AS.get(suffix, suffix)
    if data.startswith(_COMPOUND) and expected != ".msg":
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("The file is encrypted with a password. Save a copy without it.")
        raise Unreadable("This is an old Office file or an Outlook message under another name. Save it anew.")
    if _PICTURE.match(data):
        raise Unreadable("This is a picture, not a text file or a document. Save it as a PDF.")
    actual = _real_suffix(data, expected)
    if actual and actual != expected:
        raise Unreadable(f"This is a {actual} file under another name. Rename it to end in {actual}.")
    is_binary = expected in _PACKAGES or expected == ".pdf"
    if is_binary and not actual and not data.startswith(b"PK"):
        raise Unreadable(f"This is not a {suffix} file, although it is named so.")


def _real_suffix(data: bytes, expected: str) -> str:
    if data.startswith(b"PK\x03\x04"):
        found = [suffix for suffix, folder in _PACKAGES.items() if folder + b"_rels/" in data]
        return expected if expected in found else next(iter(found), "")
    if expected == ".pdf" and b"%PDF-" in data[:1024] or data.startswith(b"%PDF-") and b"endobj" in data:
        return ".pdf"
    if expected in (*_PACKAGES, ".pdf", ".csv", ".tsv") and _WEB_PAGE.match(data[:1024]):
        return ".html"
    return ""
