"""The lines in which a site's uploads wait. Each has its turns, so that none waits for another to empty."""

from retrieval.readers.base import split_name
from retrieval.readers.formats import PICTURES

UPLOADED = 0  # small files that a person sent
GATHERED = 1  # small files that were synced or were inside another, which come by the thousand
LARGE = 2  # and above: one line for each tenfold size

_LARGEST_SMALL_FILE = 128 * 1024


def line_for(file_name: str, size: int, is_gathered: bool) -> int:
    if size > _LARGEST_SMALL_FILE or split_name(file_name)[1] in PICTURES:  # recognizing text takes seconds
        return LARGE + len(str(size // _LARGEST_SMALL_FILE))
    return GATHERED if is_gathered else UPLOADED
