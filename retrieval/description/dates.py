"""A document's own date, as opposed to the dates that it mentions."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from retrieval.description.cover import Cover
from retrieval.models import Document, Origin
from retrieval.text.document_kinds import MEETING, MINUTES
from retrieval.text.literals import Conventions, Date, extract
from retrieval.text.literals.dates import WEEKDAYS
from retrieval.text.literals.numbers import CARDINALS
from retrieval.text.patterns import any_of
from retrieval.text.words import fold, words

_EARLIEST_YEAR = 1970
_TOP_LINES = 6
# Matches a label that gives the document's date. "Due date" and "Data de entrega" give another.
_LABEL = re.compile(
    r"(?:^|[;|] |(?<=: )(?=data:|date:))\W*"
    r"(?:(?:meeting )?dated?(?: (?:and|&) time|/time| of meeting)?|when|published|issued|effective(?: date)?"
    r"|(?:last )?(?:updated|revised|modified)"
    r"|data(?: d[ae] (?:reuniao|ata|publicacao|emissao)| e hor\w+|/hora)?"
    r"|dia|(?:atualizad|revisad|publicad|aprovad|emitid)[oa]|ultima (?:atualizacao|revisao))"
    r"(?: ?:| on| em| -) *"
)
# Its keys are in lower case, and its lines may have been joined.
_FRONT_MATTER = re.compile(r"^(?:[a-z_]+: [^;]* )?(?:date|updated|last_?mod\w*): ['\"]?(?=\d{4}-[^;]*$)")
_OF_EDITION = re.compile("publi|issued|effective|emi[st]|aprovad")
_OF_UPDATE = re.compile("updated|revis|modified|last_?mod|atualiza")
_HELD = re.compile(r"\b(?:held|met|took place|convened|realizad[oa]|reuni(?:ram|u)|aos?) .*")
_ANOTHER_MEETING = re.compile(
    r"\b(?:next|previous|last|prior|proxim[oa]|anterior|ultim[oa]|approv\w+|aprov\w+)\b"
)
_SMALL = any_of(word for word, value in CARDINALS.items() if 0 < value < 100)
_IN_WORDS = rf"{_SMALL}(?: e {_SMALL})?"
_BESIDE_A_DATE = frozenset(["feira", "at", "as", "utc", "am", "pm", "of", "de", *WEEKDAYS])


@dataclass(frozen=True)
class Dated:
    day: date
    origin: Origin
    other_reading: date | None = None  # where 03/04 could be March or April
    is_edition: bool = False  # it says when a page was published or updated, which no meeting is


def day_first_of(document: Document) -> bool | None:
    """The order of the document's own dates, else its site's. None leaves it to the language."""
    return document.site.day_first if document.day_first is None else document.day_first


def date_of(cover: Cover, is_meeting: bool, today: date, day_first: bool | None = None) -> Dated | None:
    """The day that most places agree on, or else the one in the most telling place. It is never to come."""
    named = re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", " ".join([*cover.folders, cover.file_name]))
    year = int(named[-1]) if named else None
    places = sorted(
        _places(cover, is_meeting), key=lambda each: is_meeting == bool(_OF_UPDATE.search(each[2]))
    )
    found = [
        replace(each, is_edition=origin == Origin.FRONT_MATTER or _is_of_edition(label))
        for origin, text, label in places
        for each in _readings(text, origin, cover.language, year if is_meeting else None, day_first)
        if each.day.year >= _EARLIEST_YEAR and each.day <= today
    ]
    votes = Counter(each.day for each in found)
    if not (best := max(found, key=lambda each: votes[each.day], default=None)):
        return None
    is_doubtful = best.other_reading and votes[best.other_reading] == votes[best.day]
    is_edition = all(each.is_edition for each in found if each.day == best.day)
    return replace(best, other_reading=best.other_reading if is_doubtful else None, is_edition=is_edition)


def _is_of_edition(label: str) -> bool:
    return bool(_OF_EDITION.search(label) or _OF_UPDATE.search(label))


def _places(cover: Cover, is_meeting: bool) -> Iterator[tuple[Origin, str, str]]:
    """Yields each text that may have the date, with its label if it has one."""
    if cover.title != cover.file_name and (is_meeting or _ends_in_date(cover.title, cover.language)):
        yield Origin.TITLE, _in_figures(cover.title), ""
    for number, written in enumerate(cover.lines):
        line = fold(written)
        if written == cover.title or (
            is_meeting and number and _heads_another_meeting(cover.lines[number - 1])
        ):
            continue
        if label := _FRONT_MATTER.search(written):
            yield Origin.FRONT_MATTER, written[label.end() :][:10], label[0]
        elif (label := _LABEL.search(line)) and (is_meeting or "; " not in line):  # not a table's row
            yield Origin.OPENING, _in_figures(written[label.end() :][:60]), label[0]
        elif number < _TOP_LINES and _dates_the_document(written, cover.language, is_meeting):
            yield Origin.OPENING, _in_figures(written), ""
    yield Origin.FILE_NAME, _spaced(cover.file_name, is_meeting), ""
    if cover.folders:
        yield Origin.FOLDER, _spaced("/".join([*cover.folders[-3:], cover.file_name[:5]]), is_meeting), ""


def _heads_another_meeting(line: str) -> bool:
    return bool(re.fullmatch(rf"(?:\w+ )?{_ANOTHER_MEETING.pattern} {MEETING}", " ".join(words(line))))


def _dates_the_document(line: str, language: str, is_meeting: bool) -> bool:
    """Whether the line is little but a date or, in minutes, says when the meeting was held."""
    folded = fold(line)
    if not (dates := [each for each in extract(_in_figures(line), language) if isinstance(each.value, Date)]):
        return False
    before = fold(_in_figures(line)[: dates[0].start])
    if is_meeting:
        is_heading = re.search(f"{MEETING}|{MINUTES}", before) and not line.endswith(".")
        is_said = not words(before) or _HELD.search(before) or is_heading
        of_another = _ANOTHER_MEETING.search(folded if is_heading and not _HELD.search(before) else before)
        return bool(is_said) and not of_another
    dated = {word for each in dates for word in words(each.text)}
    return not {word for word in words(folded) if word.isalpha()} - dated - _BESIDE_A_DATE


def _ends_in_date(title: str, language: str) -> bool:
    """Whether a date is set apart in the title. In "Closed on 1 May 2024" it is the subject."""
    return any(
        isinstance(each.value, Date) and re.search(r"(?:^|[-–—(,|:] ?|, de )$", title[: each.start])
        for each in extract(title, language)
    )


def _readings(
    text: str, origin: Origin, language: str, year: int | None, day_first: bool | None
) -> list[Dated]:
    for literal in extract(text, language, Conventions(day_first)):
        given = literal.value
        if isinstance(given, Date) and given.day and given.month and (whole_year := given.year or year):
            with suppress(ValueError):
                day = date(whole_year, given.month, given.day)
                short = re.fullmatch(r"(\d\d)-(\d\d)-(\d\d)", literal.text)
                if short and language == "en" and 2000 + int(short[1]) > day.year and int(short[2]) <= 12:
                    year_first = date(2000 + int(short[1]), int(short[2]), max(int(short[3]), 1))
                    return [Dated(year_first, origin, day), Dated(day, origin, year_first)]
                # Portuguese always puts the day first. English puts either.
                is_open = language == "en" and re.match(r"\d\d?[/-]\d", literal.text) and day.day <= 12
                if not is_open or day.day == day.month:
                    return [Dated(day, origin)]
                other = day.replace(month=day.day, day=day.month)
                both = [Dated(day, origin, other), Dated(other, origin, day)]
                weekdays = {WEEKDAYS[word] for word in words(text) if word in WEEKDAYS}
                if day_first is not None:  # only a day of the week outweighs a known order
                    both = [Dated(day, origin), Dated(other, origin)]
                on_weekday = [each for each in both if each.day.weekday() in weekdays]
                return on_weekday or (both if day_first is None else both[:1])
    return []


def _in_figures(text: str) -> str:
    """Rewrites "aos dez dias do mês de março de dois mil e vinte" as "aos 10 de março de 2020"."""
    if not re.search(r"d[oe] m[eê]s de|dois mil", text, re.IGNORECASE):
        return text

    def total(written: str) -> int:
        return sum(CARDINALS.get(word, 0) for word in written.split())

    text = re.sub(r" ?\([^()]*\)", "", fold(text))
    text = re.sub(rf"\bdois mil(?: e ({_IN_WORDS}))?\b", lambda year: str(2000 + total(year[1] or "")), text)
    text = re.sub(rf"\b{_IN_WORDS}(?= dias? d)", lambda day: str(total(day[0])), text)
    text = re.sub(r"(?: dias?)? do mes de ", " de ", re.sub(r",? do ano de ", " de ", text))
    return text.replace("marco", "março")


def _spaced(name: str, is_meeting: bool) -> str:
    """Rewrites a file's name so that its date is spelled as in a sentence."""
    if not is_meeting and not re.search(r"(?:19|20)\d\d", name):  # "release_1_2_10" is a version
        return ""
    name = re.sub(r"(?<=/)(\d)(?=/)", r"0\1", name)
    name = re.sub(r"(?<=\d)T(?=\d\d)|GMT(?=\d)", " at ", name.title().replace("Gmt", "GMT"))
    name = re.sub(r"(?<![^\W_])((?:19|20)\d\d)[-_./ ]?(\d\d)[-_./ ]?(\d\d)(?![^\W_])", r" \1-\2-\3 on ", name)
    name = re.sub(r"(?<=[^\W\d_][-_ ])(\d\d?)[-_]((?:19|20)\d\d)(?![-_\d])", r"\1, \2", name)
    name = re.sub(r"(?<![\d-])(\d\d?)[_ ](\d\d?)[_ ](\d{4}|\d\d)(?!\d)", r" \1-\2-\3 ", name)
    name = re.sub(r"(?<![\d-])(\d\d)[-_](\d\d)(?![\d-])", r" \1/\2 ", name)
    return " ".join(re.sub(r"(?<=[^\W\d])(?=\d{2})|(?<=\D)[-./]|[-./](?=\D)|_", " ", name).split())
