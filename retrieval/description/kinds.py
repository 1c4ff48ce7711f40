"""A document's kind, and the series that a meeting belongs to."""

import re
from collections.abc import Iterator

from retrieval.description.cover import Cover
from retrieval.models import DocumentKind, Origin
from retrieval.text.document_kinds import ARCHIVED, BODY, DRAFT, MEETING, MINUTES, POLICY, TEMPLATE
from retrieval.text.literals import Date, Time, extract
from retrieval.text.meetings import ATTENDANCE
from retrieval.text.words import FUNCTION_WORDS, fold, words

_LONGEST_SERIES = 200
_SEPARATOR = re.compile(r" [-–—|/] |: |[()\[\]]")
_NUMBERING = re.compile(
    r"(?:\bn[º°o.]+ ?|#)?(?<!\w)\d+(?:[/.-]\d+)*(?:st|nd|rd|th|[ªº°])?(?!\w)", re.IGNORECASE
)
_ANY_MEETING = re.compile(rf"{MINUTES}|{MEETING}|\b(?:notes?|docs?|documentos?|files|arquivos)\b")
_STATUS = r"^\W*(?:(?:status|situacao): )?(?:{0})(?:: true)?\W*$|\b(?:status|situacao): (?:{0})|(?:{0}): true"


def meeting_origin(cover: Cover) -> Origin | None:
    """The place that says that this is the record of a meeting. The caller also needs a date, or a list."""
    names = list(_names(cover))
    if any(re.search(rf"{TEMPLATE}|{POLICY}", name) for _, name in names[:1]):
        return None
    if re.search(TEMPLATE, _plain(cover.file_name)):
        return None
    found = (origin for origin, name in names if re.search(f"{MINUTES}|{MEETING}", name))
    return next(found, Origin.OPENING if lists_attendance(cover) else None)


def lists_attendance(cover: Cover) -> bool:
    return any(re.match(rf"\W*(?:\w+ )?{ATTENDANCE.headed}\W*(?:$|[:(])", fold(line)) for line in cover.lines)


def is_called_minutes(cover: Cover) -> bool:
    return any(re.match(rf"\W*(?:meeting )?(?:{MINUTES})", name) for _, name in list(_names(cover))[:2])


def kind_of(cover: Cover, meeting: Origin | None) -> tuple[DocumentKind, Origin] | None:
    for kind, pattern in ((DocumentKind.ARCHIVED, ARCHIVED), (DocumentKind.DRAFT, DRAFT)):
        origin = _marked(cover, pattern)
        # Minutes are filed under "archive" as a matter of course, and hold as they are.
        if origin and not (meeting and origin == Origin.FOLDER and kind == DocumentKind.ARCHIVED):
            return kind, origin
    if meeting:
        return DocumentKind.MINUTES, meeting
    return next(((DocumentKind.POLICY, at) for at, name in _names(cover) if re.search(POLICY, name)), None)


def series_of(cover: Cover) -> str:
    """The title without the date, number and subject of one meeting, and the folder if that says more."""
    title = cover.title.replace("_", " ")
    for literal in reversed(extract(title, cover.language)):
        if isinstance(literal.value, Date | Time):
            title = f"{title[: literal.start]} - {title[literal.end :]}"
    parts = [_trimmed(_NUMBERING.sub(" ", part)) for part in _SEPARATOR.split(title)]
    named = [part for part in parts if re.search(f"{MINUTES}|{MEETING}|{BODY}", fold(part))]
    series = " – ".join(named) or next(filter(None, parts), "")
    if not _says_whose(series):
        series = " – ".join(filter(None, [series, next(filter(_says_whose, reversed(cover.folders)), "")]))
    return (series or next(reversed(cover.folders), "") or "?")[:_LONGEST_SERIES]


def _says_whose(name: str) -> bool:
    rest = _ANY_MEETING.sub(" ", _plain(name))
    return any(word.isalpha() and word not in FUNCTION_WORDS for word in words(rest))


def _trimmed(part: str) -> str:
    kept = re.sub(r"^\W+|\W+$", "", part).split()
    while kept and fold(kept[-1]) in FUNCTION_WORDS | {"dia"}:
        kept.pop()
    return " ".join(kept)


def _marked(cover: Cover, pattern: str) -> Origin | None:
    """Where the word stands apart, as in "Leave (old)". In "Backup policy" it is the subject."""
    alone = (
        rf"(?:^| [-–—|] |[(\[])\s*(?:{pattern})(?: (?:version|versao|copy))?[\sv\d.-]*(?:$|[)\]]|:| [-–—|] )"
    )
    if re.search(rf"{alone}|^(?:copy of|copia de) " if pattern == ARCHIVED else alone, fold(cover.title)):
        return Origin.TITLE
    if any(re.search(_STATUS.format(pattern), fold(line)) for line in cover.lines[:5] if line != cover.title):
        return Origin.OPENING
    name, in_title = _plain(cover.file_name), re.search(pattern, fold(cover.title))
    is_own_title = cover.title != cover.file_name
    at_an_end = rf"\w (?:{pattern})[\sv\d]*$|^(?:copy of|copia de) (?={pattern}|\w)"
    if (is_own_title and not in_title and re.search(pattern, name)) or re.search(
        at_an_end if pattern == ARCHIVED else pattern, name
    ):
        return None if is_own_title and in_title else Origin.FILE_NAME
    is_filed = any(re.fullmatch(rf"(?:\w+ )?(?:{pattern})[\s\d]*", _plain(each)) for each in cover.folders)
    return Origin.FOLDER if is_filed and not in_title else None


def _names(cover: Cover) -> Iterator[tuple[Origin, str]]:
    is_own_title = cover.title != cover.file_name
    first = cover.lines[0] if cover.lines and len(cover.lines[0]) <= 100 and cover.lines[0][-1] != "." else ""
    yield (Origin.TITLE, _plain(cover.title)) if is_own_title else (Origin.OPENING, _plain(first))
    yield Origin.FILE_NAME, _plain(cover.file_name)
    for folder in [each for each in reversed(cover.folders) if not each.isdecimal()][:2]:
        yield Origin.FOLDER, _plain(folder)


def _plain(name: str) -> str:
    return " ".join(words(re.sub(r"(?<=[^\W\d])(?=\d)", " ", name)))
