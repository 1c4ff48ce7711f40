"""Turning a file into blocks of text. A reader is a function from bytes to a `Reading`."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from retrieval.readers.base import Reading, Unreadable, split_name
from retrieval.readers.captions import read_srt, read_vtt
from retrieval.readers.delimited import read_csv
from retrieval.readers.formats import refuse_if_misnamed
from retrieval.readers.html import read_html
from retrieval.readers.mail import read_eml, read_mbox
from retrieval.readers.outlook import read_msg
from retrieval.readers.pdf import read_pdf
from retrieval.readers.slides import read_pptx
from retrieval.readers.text import read_markdown, read_text
from retrieval.readers.transcripts import or_transcript
from retrieval.readers.word import read_docx
from retrieval.readers.workbook import read_xlsx

READERS: dict[str, Callable[[bytes], Reading]] = {
    "": read_text,
    ".txt": or_transcript(read_text, plain=True),
    ".text": or_transcript(read_text, plain=True),
    ".md": or_transcript(read_markdown),
    ".markdown": or_transcript(read_markdown),
    ".html": read_html,
    ".htm": read_html,
    ".docx": or_transcript(read_docx),
    ".pdf": read_pdf,
    ".pptx": read_pptx,
    ".xlsx": read_xlsx,
    ".xlsm": read_xlsx,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".eml": read_eml,
    ".mbox": read_mbox,
    ".msg": read_msg,
    ".vtt": read_vtt,
    ".srt": read_srt,
}


def read(file_name: str, data: bytes) -> Reading:
    suffix = split_name(file_name)[1]
    if suffix not in READERS:
        kinds = {"suffix": suffix, "readable": ", ".join(filter(None, READERS))}
        raise Unreadable(_("%(suffix)s files can't be read. These can: %(readable)s.") % kinds)
    if not data:
        raise Unreadable(_("The file is empty."))
    refuse_if_misnamed(suffix, data)
    reading = READERS[suffix](data)
    if not reading.parts and not any(block.text.strip() for block in reading.blocks):
        raise Unreadable(" ".join([_("The file has no text."), reading.warning]).strip())
    return reading
