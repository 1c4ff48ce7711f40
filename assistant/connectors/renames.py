"""Telling a file that was renamed and edited at once from a new one."""

from functools import cached_property
from uuid import UUID

from django.conf import settings
from django.core.files import File

from retrieval import readers
from retrieval.models import Chunk
from retrieval.readers.base import Unreadable
from retrieval.text.words import words


class NewFile:
    def __init__(self, file: "File[bytes]") -> None:
        self._file = file

    def likeness_to(self, site_id: int, document_id: UUID | None) -> float | None:
        """Returns the share of words that the file and the document have in common; None if unreadable."""
        if not self._words:
            return None
        chunks = Chunk.objects.of_tenant(site_id).filter(document=document_id, born_of=None)
        theirs = {word for text in chunks.values_list("text", flat=True) for word in words(text)}
        return len(self._words & theirs) / len(self._words | theirs)

    @cached_property
    def _words(self) -> set[str]:
        if self._file.size > settings.LASTRO_MAX_FILE_BYTES:
            return set()
        try:
            reading = readers.read(self._file.name or "", b"".join(self._file.chunks()))
        except Unreadable:
            return set()
        return {word for block in reading.blocks for word in words(block.text)}
