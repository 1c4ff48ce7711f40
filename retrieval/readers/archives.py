"""ZIP files, such as a wiki's export. Each file inside becomes a document of its own."""

import re
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import islice
from pathlib import PurePosixPath
from unicodedata import normalize
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from django.utils.translation import gettext as _

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, ENCRYPTED, Part, Reading, Unreadable, left_out, split_name
from retrieval.readers.formats import PICTURES
from retrieval.readers.package import DAMAGE

_PAGES = (".md", ".markdown", ".html", ".htm", ".txt")
_PICTURE = re.compile(rb"\.(?:png|jpe?g|tiff?)\b", re.IGNORECASE)
_BEFORE_A_NAME = re.compile(r"^|[\s/\\\"'(<>\[=:|\u200e]")
_OF_THE_SYSTEM = re.compile(
    r"(?:^|/)(?:\._|~\$|(?:\.[a-z][^/ ]*|\.DS_Store|__MACOSX|[Tt]humbs\.db|[Dd]esktop\.ini)(?:/|$))"
)
_OF_THE_THEME = (".css", ".js", ".map", ".gif", ".svg", ".ico", ".woff", ".woff2", ".ttf", ".eot")
_IN_UTF8, _FROM_UNIX = 0x800, 3
_LONGEST_NAME = 240
_MOST_SHOWN = 10_000
_PARTS_OF_AN_OFFICE_FILE = 30


def read_zip(data: bytes, readable: Collection[str]) -> Reading:
    try:
        files = list(_Unpacking().files(data))
    except DAMAGE as error:
        raise Unreadable(DAMAGED) from error
    shown, names = _pictures_of_pages(files), {each.name for each in files}
    parts, unread, pictures = [], [], []
    for file in files:
        stem, suffix = split_name(file.name)
        # Notion saves each database twice: as it is viewed, and whole.
        if is_furniture(file.name) or not file.data or (suffix == ".csv" and f"{stem}_all.csv" in names):
            continue
        if not suffix or suffix not in readable:
            unread.append(file.name)
        elif suffix in PICTURES and file.name.rpartition("/")[2] in shown:
            pictures.append(file.name)
        else:
            parts.append(file)
    missed = {
        _("Files of other kinds were left out"): unread,
        _("Pictures that its pages show were not read"): pictures,
    }
    if not parts:
        cause = _("The archive has no file that can be read.")
        raise Unreadable(f"{cause} {left_out(missed)}".strip())
    return Reading([], parts=parts, warning=left_out(missed))


@dataclass
class _Unpacking:
    """An archive and those inside it count against the limits together."""

    count: int = 0
    size: int = 0

    def files(self, data: bytes, folder: str = "", depth: int = 0) -> Iterator[Part]:
        limits.check_nesting(depth)
        # Listing the files takes many times their entries' size, so those are counted first.
        limits.check_files(data.count(b"PK\x01\x02") // _PARTS_OF_AN_OFFICE_FILE)
        with ZipFile(BytesIO(data)) as archive:
            # Cut off, an archive may end in one that it holds, which the library would open in its place.
            if min((each.header_offset for each in archive.infolist()), default=0):
                raise Unreadable(DAMAGED)
            members = [(each, _path(each)) for each in archive.infolist() if _is_file(each)]
            members = [(each, path) for each, path in members if not _OF_THE_SYSTEM.search(path)]
            self.count += len(members)
            self.size += sum(each.file_size for each, _path in members)
            limits.check_files(self.count)
            limits.check_unpacked(self.size)
            for member, path in members:
                file = Part(f"{folder}{path}"[-_LONGEST_NAME:], content_of(archive, member))
                yield from self._unpacked(file, depth + 1) if split_name(path)[1] == ".zip" else [file]

    def _unpacked(self, archive: Part, depth: int) -> list[Part]:
        try:
            return list(self.files(archive.data, f"{split_name(archive.name)[0]}/", depth))
        except limits.TooLarge:
            raise
        except (Unreadable, *DAMAGE):
            return [archive]  # to fail alone


def is_furniture(path: str) -> bool:
    """Whether a system or a site's theme put the file there."""
    return bool(_OF_THE_SYSTEM.search(path)) or split_name(path)[1] in _OF_THE_THEME


def _is_file(member: ZipInfo) -> bool:
    return not (member.filename.endswith(("/", "\\")) or stat.S_ISLNK(member.external_attr >> 16))


def _path(member: ZipInfo) -> str:
    """The name only labels a document. Nothing is ever written under it."""
    name = member.filename
    if not member.flag_bits & _IN_UTF8:  # the names are then in the encoding of the system that packed them
        encoding = "utf-8" if member.create_system == _FROM_UNIX else "cp850"
        name = name.encode("cp437").decode(encoding, "replace")
    printable = "".join(filter(str.isprintable, normalize("NFC", name))).replace("\\", "/")
    return "/".join(part for part in PurePosixPath(printable).parts if part.strip("./"))


def content_of(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise Unreadable(ENCRYPTED)
    # The library unpacks any other method whole, whatever size the archive states.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Unreadable(_("The archive is compressed in an unusual way. Pack it again as an ordinary ZIP."))
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _pictures_of_pages(files: Collection[Part]) -> set[str]:
    """A page's screenshots and icons are not read, as they are not in any other document."""
    mentions = {
        unquote(page.data[max(0, found.start() - _LONGEST_NAME) : found.end()])
        for page in files
        if split_name(page.name)[1] in _PAGES
        for found in islice(_PICTURE.finditer(page.data), _MOST_SHOWN)
    }
    # A name may hold spaces, so it may start after any of the last few separators.
    return {each[found.end() :] for each in mentions for found in [*_BEFORE_A_NAME.finditer(each)][-8:]}
