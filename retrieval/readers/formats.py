"""Telling a file by its content, so that one with the wrong name is never read as something else."""

import re
from io import BytesIO

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from olefile import OleFileIO

from retrieval.readers.base import DAMAGED, ENCRYPTED, Unreadable, decode

PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")

# Any picture is read whichever of their suffixes it has, as viewers do.
_SAME_AS = {".xlsm": ".xlsx", ".htm": ".html"} | dict.fromkeys(PICTURES, ".png")
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument."
# A zip lists its parts by name, uncompressed.
_PACKAGES = {".docx": b"word/document", ".xlsx": b"xl/workbook", ".pptx": b"ppt/presentation"}
_FIRST_PARTS = (b"[Content_Types]", b"_rels/", b"docProps/", b"word/", b"xl/", b"ppt/")
_FIRST_NAME = 30  # where a zip names its first file
_OPEN_KINDS = {".odt": b"text", ".ods": b"spreadsheet"}
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OPENINGS = {
    ".pdf": re.compile(rb"\s*%PDF-\d"),
    ".rtf": re.compile(rb"\s*{\\rtf"),
    ".png": re.compile(rb"\x89PNG"),
    ".jpg": re.compile(rb"\xff\xd8\xff"),
    ".tif": re.compile(rb"II[*+]\0|MM\0[*+]"),
}
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)
_MIME_HEADERS = re.compile(rb"(?:(?:[\w-]+:|[ \t]+\S)[^\n]*\n)*?MIME-Version: 1\.0", re.I)
_NAMES = {
    ".pdf": gettext_lazy("a PDF"),
    ".docx": gettext_lazy("a Word document"),
    ".xlsx": gettext_lazy("an Excel workbook"),
    ".xls": gettext_lazy("an Excel 97–2003 workbook"),
    ".pptx": gettext_lazy("a PowerPoint presentation"),
    ".odt": gettext_lazy("an OpenDocument text"),
    ".ods": gettext_lazy("an OpenDocument spreadsheet"),
    ".rtf": gettext_lazy("a Rich Text document"),
    ".zip": gettext_lazy("a ZIP archive"),
    ".msg": gettext_lazy("an Outlook message"),
    ".html": gettext_lazy("a web page"),
} | dict.fromkeys(PICTURES, gettext_lazy("a picture"))
_TOLD_BY_CONTENT = _NAMES.keys() - {".html", ".msg"}
SAVE_AS = {
    ".doc": gettext_lazy("The file is in Word's old format. Open it in Word, and save it as .docx."),
    ".ppt": gettext_lazy("The file is in PowerPoint's old format. Open it, and save it as .pptx."),
}
_OLD_FORMAT = gettext_lazy("The file is in an old Office format. Save it as .docx, .xlsx or .pptx.")
_STREAMS = {
    "__properties_version1.0": ".msg",
    "WordDocument": ".doc",
    "PowerPoint Document": ".ppt",
    "Workbook": ".xls",
    "Book": ".xls",
}
# Systems export these under Office's suffixes, and Office opens them, so nobody knows to rename them.
_PASSES_FOR = {".xls": (".xlsx", ".html", ".csv"), ".doc": (".docx", ".rtf", ".html", ".txt")}


def kind_of(suffix: str, data: bytes) -> str:
    """The suffix to read the file by. Raises Unreadable if it is of another kind, or in a format too old."""
    named = _SAME_AS.get(suffix, suffix)
    actual = _actual(named, data)
    if actual in _PASSES_FOR.get(named, ()):
        return actual
    if advice := SAVE_AS.get(named if actual in ("", ".eml") else actual):  # Confluence's .doc is in MIME
        raise Unreadable(advice)
    if actual == ".eml":
        raise Unreadable(_("The file is an email, despite its name. Rename it to end in .eml."))
    if actual and _SAME_AS.get(actual, actual) != named:
        cause = _("The file is %(kind)s, despite its name. Rename it to end in %(suffix)s.")
        raise Unreadable(cause % {"kind": _NAMES[actual], "suffix": actual})
    if not actual and named in _TOLD_BY_CONTENT:
        raise Unreadable(_("The file is not %s, despite its name.") % _NAMES[named])
    return suffix


def _actual(named: str, data: bytes) -> str:
    if data.startswith(_COMPOUND):
        return _of_compound(named, data)
    if data.startswith((_ZIP, b"PK\x05\x06")):
        return _of_zip(named, data)
    if opened := next((suffix for suffix, opening in _OPENINGS.items() if opening.match(data)), ""):
        return opened
    if named not in (".eml", ".mbox") and _MIME_HEADERS.match(data[:20_000]):
        return ".eml"
    if named in (".csv", ".tsv", *_TOLD_BY_CONTENT) and _WEB_PAGE.match(data):
        return ".html"
    if named in _PASSES_FOR:
        return _of_export(named, data)
    return ".pdf" if named == ".pdf" and b"%PDF-" in data[:1024] else ""


def _of_export(named: str, data: bytes) -> str:
    if re.match(rb"\x09[\x00\x02\x04\x08]", data):  # a workbook from before 1993
        return ".xls"
    try:
        opening = decode(data[:2000]).lstrip()
    except Unreadable:
        return ""
    if opening.startswith("<?xml") and "<html" not in opening.lower():
        raise Unreadable(_OLD_FORMAT)
    return ".html" if opening.startswith("<") else ".csv" if named == ".xls" else ".txt"


def _of_compound(named: str, data: bytes) -> str:
    try:
        with OleFileIO(BytesIO(data)) as file:
            streams = {path[0].lower() for path in file.listdir()}
    except Exception as error:  # the library refuses damage with errors of many kinds
        if named == ".doc":
            return named
        raise Unreadable(DAMAGED) from error
    if "encryptedpackage" in streams:
        raise Unreadable(ENCRYPTED)
    if kind := next((suffix for stream, suffix in _STREAMS.items() if stream.lower() in streams), ""):
        return kind
    raise Unreadable(_OLD_FORMAT)


def _of_zip(named: str, data: bytes) -> str:
    for suffix, kind in _OPEN_KINDS.items():
        if data.startswith(b"mimetype", _FIRST_NAME) and _OPEN_DOCUMENT + kind in data[:120]:
            return suffix
    # An archive may hold an Office file uncompressed, and an Office file another.
    may_be_package = named != ".zip" or data.startswith(_FIRST_PARTS, _FIRST_NAME)
    found = [suffix for suffix, part in _PACKAGES.items() if may_be_package and part in data]
    if named in found or (not found and named in (*_PACKAGES, *_OPEN_KINDS) and b"PK\x05\x06" not in data):
        return named  # if it is cut off, its reader says so
    if named in _OPEN_KINDS and b"content.xml" in data:
        return named
    return next(iter(found), ".zip" if named in (*_NAMES, ".txt", ".csv") else "")  # many formats are zips
