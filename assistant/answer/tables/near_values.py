"""Matching words that no cell has with a column's commonest: inflected, abbreviated or translated."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set

from assistant.answer.tables.links import ALIKE, RELATED, Links, abbreviates, is_inflection, spelled_out
from assistant.answer.tables.matches import (
    Cell,
    Match,
    has_another_job,
    is_category,
    is_generic,
    is_grammar,
    naming,
)
from assistant.answer.tables.meanings import NARROWING, meanings_of
from retrieval.tables.keys import key_of
from retrieval.tables.queries import Comparison, Condition
from retrieval.text.literals.dates import WEEKDAYS
from retrieval.text.places import STATES
from retrieval.text.words import FUNCTION_WORDS

_TRANSLATION, _CLEAR_LEAD = 0.48, 0.06
_FOR_LOOK_ALIKES = 0.3
_FOR_STATES = 0.1  # a table has few, so the nearest is likelier to be meant
_LONGEST_ABBREVIATION = 5
_MOST_WORDS = 4
_OF_THE_TITLE = 0.6
_STATE_CODE = re.compile(r"(?:^|[,/-] ?)([A-Z]{2})$")


def in_other_words(links: Links, sure: Set[int], found: Set[int]) -> Iterator[Match]:
    """`found` are the places of the words that some cell has, and `sure` those that nothing may take."""
    wording, view = links.wording, links.view
    free = [n for n in wording.meanings if n not in sure and not is_grammar(links, n)]
    # "Cancelled" may point at a column of dates, and still be a status.
    left = [
        n
        for n in free
        if n not in found
        and (not has_another_job(links, n) or (links.strength(n) < RELATED and not wording.names_a_class(n)))
    ]
    columns = [n for n in view.filled if n not in view.masked and view.columns[n].distinct > 1]
    for column in columns:
        cells = [Cell(text, key) for text in view.columns[column].categories if (key := key_of(text))]
        yield from _by_abbreviation(
            links,
            column,
            cells,
            [
                n
                for n in wording.meanings
                if n not in sure
                and ((n in free and wording.words[n].is_name) or wording.words[n].key in WEEKDAYS)
            ],
        )
        yield from _by_spelling(links, column, cells, left)
    yield from _by_state(links, columns)
    few = [n for n in columns if is_category(links, n)]
    yield from _by_meaning(
        links,
        few,
        [n for n in left if links.strength(n) < RELATED and links.nearness_to_table(n) < _OF_THE_TITLE],
        set(free) - found,
    )


def _guess(links: Links, column: int, span: range, cells: list[Cell], score: float, is_whole: bool) -> Match:
    condition = Condition(column, Comparison.EQUAL, tuple(cell.text for cell in cells))
    return Match(span, condition, score + naming(links, column, span), is_whole, is_guess=True)


def _by_abbreviation(links: Links, column: int, cells: list[Cell], names: list[int]) -> Iterator[Match]:
    words = links.wording.words
    for cell in cells if names else ():
        if (
            cell.text.isupper()
            and len(cell.words) == 1
            and len(short := cell.words[0]) <= _LONGEST_ABBREVIATION
        ):
            places = (
                spelled_out(links.wording, short)
                or [n for n in names if abbreviates(short, words[n].key)][:1]
            )
        else:
            initials = "".join(word[0] for word in cell.words if word not in FUNCTION_WORDS)
            places = [
                n for n in names if words[n].text.isupper() and words[n].key == initials and len(initials) > 1
            ][:1]
        if places and set(places) <= set(names):
            last = places[-1] + (places[-1] + 1 < len(words) and words[places[-1] + 1].key == "feira")
            yield _guess(links, column, range(places[0], last + 1), [cell], len(places) + 0.6, True)


def _by_state(links: Links, columns: list[int]) -> Iterator[Match]:
    """Finds "Texas" in cells such as "Austin, TX"."""
    said = [word.key for word in links.wording.words]
    spans = [(at, end) for at in range(len(said)) for end in range(at + 1, min(at + 4, len(said)) + 1)]
    for start, end in spans:
        code = STATES.get(" ".join(said[start:end]), "")
        is_meant = links.wording.words[start].is_name or said[start] not in FUNCTION_WORDS
        for n in columns if code and is_meant else ():
            cells = links.view.columns[n].categories
            endings = {ending[1] for cell in cells if (ending := _STATE_CODE.search(cell))}
            condition = Condition(n, Comparison.CONTAINS, (code,))
            if len(endings & set(STATES.values())) > 2 and links.view.rows.meeting([condition]).exists():
                yield Match(range(start, end), condition, end - start + 0.9, is_whole=True)


def _by_spelling(links: Links, column: int, cells: list[Cell], left: list[int]) -> Iterator[Match]:
    words, are_all = links.wording.words, is_category(links, column)
    if links.meaning(column).of_sort("who") >= ALIKE:  # Maria is not Mario
        return
    found: dict[tuple[int, ...], list[Cell]] = defaultdict(list)
    for cell in cells:
        alike = tuple(n for n in left if any(is_inflection(words[n].key, word) for word in cell.content))
        is_part = are_all and not cell.negator and not all(_may_name_the_rows(links, n) for n in alike)
        if alike and (len(alike) >= len(cell.content) or is_part):
            found[alike].append(cell)
    for places, meant in found.items():
        span, whole = range(places[0], places[-1] + 1), [c for c in meant if len(c.content) <= len(places)]
        if len(span) <= len(places) + 2:
            yield _guess(
                links, column, span, whole or meant, len(places) + 0.5 * bool(whole) - 0.1, bool(whole)
            )


def _may_name_the_rows(links: Links, place: int) -> bool:
    wording = links.wording
    is_plural_noun = wording.words[place].key.endswith("s") and wording.chance(place, NARROWING) < ALIKE
    return (
        is_generic(links, place)
        or wording.words[place].is_name
        or (
            is_plural_noun
            and (not place or wording.is_counted(place) or links.nearness_to_table(place) >= ALIKE)
        )
    )


def _by_meaning(links: Links, columns: list[int], left: list[int], free: Set[int]) -> Iterator[Match]:
    wording = links.wording
    cells = [
        (n, text)
        for n in columns
        for text in links.view.columns[n].categories
        if text.count(" ") < _MOST_WORDS and not any(map(str.isdigit, text))
    ]
    spans = [
        range(first, last + 1)
        for first in free
        for last in free
        if first <= last <= first + 3 and any(first <= n <= last for n in left)
        if all(n in free or wording.words[n].is_function for n in range(first, last))
    ]
    if not (cells and spans):
        return
    meanings = meanings_of([*(text for _, text in cells), *map(wording.quote, spans)])
    for span in spans:
        own, content = meanings[wording.quote(span)], [n for n in span if n in free]
        (best, column, text), *others = sorted(
            ((own.cosine(meanings[t]), n, t) for n, t in cells), reverse=True
        )
        rival = next((each for each, _, other in others if key_of(other) != key_of(text)), 0)
        # In one language, words that lie close are as often two things of a kind: microscope, oscilloscope.
        is_foreign = wording.language != links.view.table.language
        is_vague = not all(wording.chance(n, NARROWING) >= ALIKE for n in content) and (
            not is_foreign or all(wording.words[n].is_name or is_generic(links, n) for n in content)
        )
        is_state = links.meaning(column).of("status") >= ALIKE and all(
            wording.chance(n, NARROWING) >= ALIKE for n in content
        )
        least = _TRANSLATION + _FOR_LOOK_ALIKES * is_vague - _FOR_STATES * is_state
        if best >= least and best - rival >= _CLEAR_LEAD * (1 if best >= _TRANSLATION else 2):
            yield _guess(
                links, column, span, [Cell(text, key_of(text))], 0.7 + 0.2 * best + 0.02 * len(content), True
            )
