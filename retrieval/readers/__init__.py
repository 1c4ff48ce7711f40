"""Turning a file into blocks of text. A reader is a function from bytes to a `Reading`."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from retrieval.readers.archives import read_zip
from retrieval.readers.base import Reading, Unreadable, split_name
from retrieval.readers.captions import read_srt, read_vtt
from retrieval.readers.chats import or_chat
from retrieval.readers.delimited import read_csv
from retrieval.readers.formats import PICTURES, SAVE_AS, kind_of
from retrieval.readers.html import read_html
from retrieval.readers.images import read_image
from retrieval.readers.mail import read_eml, read_mbox
from retrieval.readers.markdown import read_markdown
from retrieval.readers.odt import read_odt
from retrieval.readers.outlook import read_msg
from retrieval.readers.pdf import read_pdf
from retrieval.readers.rtf import read_rtf
from retrieval.readers.slides import read_pptx
from retrieval.readers.text import read_text
from retrieval.readers.transcripts import or_transcript
from retrieval.readers.word import read_docx
from retrieval.readers.workbooks.ods import read_ods
from retrieval.readers.workbooks.xls import read_xls
from retrieval.readers.workbooks.xlsx import read_xlsx

READERS: dict[str, Callable[[bytes], Reading]] = {
    "": or_chat(read_text),
    **dict.fromkeys((".txt", ".text"), or_chat(or_transcript(read_text, plain=True))),
    **dict.fromkeys((".md", ".markdown"), or_chat(or_transcript(read_markdown))),
    ".html": read_html,
    ".htm": read_html,
    ".docx": or_transcript(read_docx),
    ".odt": or_transcript(read_odt),
    ".rtf": or_transcript(read_rtf),
    ".pdf": read_pdf,
    **dict.fromkeys(PICTURES, read_image),
    ".pptx": read_pptx,
    ".xlsx": read_xlsx,
    ".xlsm": read_xlsx,
    ".xls": read_xls,
    ".ods": read_ods,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".eml": read_eml,
    ".mbox": read_mbox,
    ".msg": read_msg,
    ".vtt": read_vtt,
    ".srt": read_srt,
    ".zip": lambda data: read_zip(data, READERS),
}


def read(file_name: str, data: bytes) -> Reading:
    suffix = split_name(file_name)[1]
    if suffix not in READERS and suffix not in SAVE_AS:
        kinds = {"suffix": suffix, "readable": ", ".join(filter(None, READERS))}
        raise Unreadable(_("%(suffix)s files can't be read. These can: %(readable)s.") % kinds)
    if not data:
        raise Unreadable(_("The file is empty."))
    reading = READERS[kind_of(suffix, data)](data)
    if not reading.parts and not any(block.text.strip() for block in reading.blocks):
        raise Unreadable(" ".join([_("The file has no text."), reading.warning]).strip())
    return reading
