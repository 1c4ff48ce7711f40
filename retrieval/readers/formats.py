"""Telling a file by its content, so that one with the wrong name is never read as something else."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from retrieval.readers.base import ENCRYPTED, Unreadable

_OFFICE = {".docx": b"word/document", ".xlsx": b"xl/workbook", ".pptx": b"ppt/presentation"}
_SAME_AS = {".xlsm": ".xlsx", ".htm": ".html"}
_COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PDF = re.compile(rb"\s*%PDF-\d")
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)
_MIME_HEADERS = re.compile(rb"(?:(?:[\w-]+:|[ \t]+\S)[^\n]*\n)*?MIME-Version: 1\.0", re.I)
_NAMES = {
    ".pdf": gettext_lazy("a PDF"),
    ".docx": gettext_lazy("a Word document"),
    ".xlsx": gettext_lazy("an Excel workbook"),
    ".pptx": gettext_lazy("a PowerPoint presentation"),
    ".html": gettext_lazy("a web page"),
}


def refuse_if_misnamed(suffix: str, data: bytes) -> None:
    named = _SAME_AS.get(suffix, suffix)
    if data.startswith(_COMPOUND) and named != ".msg":
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable(ENCRYPTED)
        if "__properties_version1.0".encode("utf-16-le") in data:
            raise Unreadable(_("The file is an Outlook message, despite its name. Rename it to end in .msg."))
        raise Unreadable(_("The file is in an old Office format. Save it as .docx, .xlsx or .pptx."))
    if named not in (".eml", ".mbox") and _MIME_HEADERS.match(data[:20_000]):
        raise Unreadable(_("The file is an email, despite its name. Rename it to end in .eml."))
    if data.startswith(b"{\\rtf"):
        raise Unreadable(_("The file is in Rich Text Format. Save it as .docx."))
    actual = _actual(named, data)
    if actual and actual != named:
        cause = _("The file is %(kind)s, despite its name. Rename it to end in %(suffix)s.")
        raise Unreadable(cause % {"kind": _NAMES[actual], "suffix": actual})
    if named in _OFFICE and not data.startswith(b"PK") or named == ".pdf" and b"%PDF-" not in data[:1024]:
        raise Unreadable(_("The file is not %s, despite its name.") % _NAMES[named])


def _actual(named: str, data: bytes) -> str:
    if data.startswith(b"PK\x03\x04"):
        # A zip lists its parts by name, uncompressed. It may hold a file of another kind too.
        found = [suffix for suffix, part in _OFFICE.items() if part in data]
        return named if named in found else next(iter(found), "")
    if _PDF.match(data):
        return ".pdf"
    return ".html" if named in (".csv", ".tsv", ".pdf", *_OFFICE) and _WEB_PAGE.match(data) else ""
