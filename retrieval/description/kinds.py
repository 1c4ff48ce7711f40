"""A document's kind, and the series that a meeting belongs to."""

import re
from collections.abc import Iterator

from retrieval.description.cover import Cover
from retrieval.description.dates import Dated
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
_ANY_MEETING = re.compile(
    rf"{MINUTES}|{MEETING}|\b(?:notes?|docs?|documentos?|files|arquivos"
    r"|daily|(?:bi)?weekly|monthly|diaria|semanal|quinzenal|mensal)\b"
)
_OCCASIONAL = re.compile(r"\b(?:(?:extra)?ordin[aá](?!nc)\w+|special|regular)\b", re.IGNORECASE)
_ALSO_A_SUBJECT = r"\b(?:backups?|copy|copia|archives)\b"
_STATUS = r"^\W*(?:(?:status|situacao): )?(?:{0})(?:: true)?\W*$|\b(?:status|situacao): (?:{0})|(?:{0}): true"


def meeting_origin(cover: Cover) -> Origin | None:
    """The place that suggests the record of a meeting. `is_record` then decides, knowing the date."""
    names = list(_names(cover))
    if any(re.search(TEMPLATE, name) for _, name in names[:2]):
        return None
    found = (origin for origin, name in names if re.search(f"{MINUTES}|{MEETING}", name))
    return next(found, Origin.OPENING if _lists_attendance(cover) else None)


def is_record(cover: Cover, dated: Dated | None) -> bool:
    """Whether a meeting was held. "Meeting rooms" has the word too, and a guide may have "Attendance"."""
    names = [name for _, name in _names(cover)]
    was_held, lists = bool(dated and not dated.is_edition), _lists_attendance(cover)
    if re.search(POLICY, names[0]):
        return bool(re.search(f"{MINUTES}|{MEETING}", names[0])) and (was_held or lists)
    # A folder's index page may be the minutes, or only say what the folder holds.
    if names[1] in ("readme", "index") or not re.search(f"{MINUTES}|{MEETING}", " ".join(names)):
        return was_held
    if lists or any(re.match(rf"(?:meeting )?(?:{MINUTES})", name) for name in names[:2]):
        return True
    is_agenda = re.search(r"\bagenda\b|^pauta\b", names[0]) and not re.search(f"{MINUTES}|notes", names[0])
    is_named = re.search(rf"{MINUTES}|^reuniao|{MEETING}(?: \d.*)?$", names[0])
    return not is_agenda and (was_held or bool(dated and is_named))


def _lists_attendance(cover: Cover) -> bool:
    return any(re.match(rf"\W*(?:\w+ )?{ATTENDANCE.headed}\W*(?:$|[:(])", fold(line)) for line in cover.lines)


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
    title = _OCCASIONAL.sub("", cover.title.replace("_", " "))
    for literal in reversed(extract(title, cover.language)):
        if isinstance(literal.value, Date | Time):
            title = f"{title[: literal.start]} - {title[literal.end :]}"
    parts = [_trimmed(_NUMBERING.sub(" ", part)) for part in _SEPARATOR.split(title)]
    named = [part for part in parts if re.search(f"{MINUTES}|{MEETING}|{BODY}", fold(part))]
    series = " – ".join(named) or next(filter(None, parts), "")
    if named and not _says_whose(series):  # as in "Sales: weekly meeting"
        series = " – ".join([*filter(None, parts[: parts.index(named[0])]), series])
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
    title, name, is_copy = fold(cover.title), _plain(cover.file_name), pattern == ARCHIVED
    word = rf"(?:{pattern})(?: (?:version|versao|copy))?[\sv\d.-]*"
    apart = rf"(?: [-–—|] |[(\[])\s*{word}(?:$|[)\]]|:| [-–—|] )|^(?!{_ALSO_A_SUBJECT}){word}(?::| [-–—|] )"
    if re.search(apart, title) or (is_copy and re.match("copy of |copia de (?!seguranca)", title)):
        return Origin.TITLE
    if any(re.search(_STATUS.format(pattern), fold(line)) for line in cover.lines[:5] if line != cover.title):
        return Origin.OPENING
    is_own_title = cover.title != cover.file_name
    if is_own_title and re.search(pattern, title):
        return None
    if is_copy and len(re.findall(_ALSO_A_SUBJECT, fold(" ".join(cover.lines)))) > 1:
        word = rf"(?!{_ALSO_A_SUBJECT}){word}"
    in_name = rf"\w {word}$|^(?:copy of|copia de) |^(?!{_ALSO_A_SUBJECT}){word}" if is_copy else pattern
    if is_copy and not is_own_title:
        in_name = rf"\w (?!{_ALSO_A_SUBJECT}){word}$"
    if re.search(in_name, name):
        return Origin.FILE_NAME
    in_folder = rf"(?:\w+ )?{word}|(?!{_ALSO_A_SUBJECT}){word}\w+|{word}(?:of|d[aeo]) .*"
    return Origin.FOLDER if any(re.fullmatch(in_folder, _plain(each)) for each in cover.folders) else None


def _names(cover: Cover) -> Iterator[tuple[Origin, str]]:
    is_own_title = cover.title != cover.file_name
    first = cover.lines[0] if cover.lines and len(cover.lines[0]) <= 100 and cover.lines[0][-1] != "." else ""
    yield (Origin.TITLE, _plain(cover.title)) if is_own_title else (Origin.OPENING, _plain(first))
    yield Origin.FILE_NAME, _plain(cover.file_name)
    for folder in [each for each in reversed(cover.folders) if not each.isdecimal()][:2]:
        yield Origin.FOLDER, _plain(folder)


def _plain(name: str) -> str:
    return " ".join(words(re.sub(r"(?<=[^\W\d])(?=\d)", " ", name)))
