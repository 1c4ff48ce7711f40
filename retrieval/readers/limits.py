"""Refusing a file that is too large to read, before the work is done."""

from django.conf import settings
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from retrieval.readers.base import Unreadable

_TREE_SHARE = 5
_CELLS_A_ROW = 25
_TAGS_A_MB = 10_000
_LINES_A_MB = 2000


class TooLarge(Unreadable):
    """The file is past a limit."""


def check_pages(count: int, unit: str = "") -> None:
    _check(count, settings.LASTRO_MAX_PAGES, unit or _("pages"), "LASTRO_MAX_PAGES")


def check_scanned_pages(count: int) -> None:
    _check(count, settings.LASTRO_MAX_SCANNED_PAGES, _("scanned pages"), "LASTRO_MAX_SCANNED_PAGES")


def check_rows(count: int, cells: int = 0) -> None:
    _check(count, settings.LASTRO_MAX_ROWS, _("rows"), "LASTRO_MAX_ROWS")
    _check(cells, settings.LASTRO_MAX_ROWS * _CELLS_A_ROW, _("cells"), "LASTRO_MAX_ROWS")


def check_unpacked(size: int) -> None:
    _check(size / 2**20, settings.LASTRO_MAX_UNPACKED_MB, _("MB once unpacked"), "LASTRO_MAX_UNPACKED_MB")


def check_files(count: int) -> None:
    _check(count, settings.LASTRO_MAX_ARCHIVE_FILES, _("files inside"), "LASTRO_MAX_ARCHIVE_FILES")


def check_nesting(depth: int) -> None:
    most = settings.LASTRO_MAX_ATTACHMENT_DEPTH
    _check(depth, most, _("archives one inside another"), "LASTRO_MAX_ATTACHMENT_DEPTH")


def check_markup(size: int) -> None:
    """Markup that is parsed into a tree takes many times its size, so it gets a share of the limit."""
    most = settings.LASTRO_MAX_UNPACKED_MB / _TREE_SHARE
    _check(size / 2**20, most, _("MB of text and markup"), "LASTRO_MAX_UNPACKED_MB")


def check_tags(count: int) -> None:
    """Limits the number of tags, since each takes a node of the tree however short it is."""
    _check(count, settings.LASTRO_MAX_UNPACKED_MB * _TAGS_A_MB, _("tags of markup"), "LASTRO_MAX_UNPACKED_MB")


def check_text(data: bytes) -> None:
    check_markup(len(data))
    lines = max(data.count(b"\n"), data.count(b"\r"))
    _check(lines, settings.LASTRO_MAX_UNPACKED_MB * _LINES_A_MB, _("lines"), "LASTRO_MAX_UNPACKED_MB")


def _check(amount: float, most: float, unit: str, setting: str) -> None:
    if amount > most:
        limit = {"most": number_format(round(most), force_grouping=True), "unit": unit, "setting": setting}
        raise TooLarge(_("The file has more than %(most)s %(unit)s. Split it, or raise %(setting)s.") % limit)
