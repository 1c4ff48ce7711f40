"""Finding the literals of a text."""

from functools import lru_cache

from retrieval.text.literals.dates import read_dates
from retrieval.text.literals.identifiers import read_codes, read_links, read_names, read_numeric_codes
from retrieval.text.literals.quantities import read_quantities
from retrieval.text.literals.scanner import Scanner
from retrieval.text.literals.times import read_times
from retrieval.text.literals.values import NO_CONVENTIONS, Conventions, Literal

# The most specific readers run first, since a date holds numbers and a link may hold anything.
_READERS = (read_links, read_dates, read_numeric_codes, read_times, read_codes, read_quantities, read_names)
_LONGEST_REMEMBERED = 1000


def extract(text: str, language: str, conventions: Conventions = NO_CONVENTIONS) -> list[Literal]:
    """Returns the literals in order, never overlapping.

    `language` decides how `1.234` reads, and `05/08` too unless `conventions` gives the order of dates.
    """
    read = _remembered if len(text) <= _LONGEST_REMEMBERED else _read
    return list(read(text, language, conventions))


def _read(text: str, language: str, conventions: Conventions) -> list[Literal]:
    scanner = Scanner(text, language, conventions)
    for read in _READERS:
        read(scanner)
    return sorted(scanner.literals, key=lambda literal: literal.start)


_remembered = lru_cache(maxsize=4096)(_read)  # linking and verifying read one sentence many times
