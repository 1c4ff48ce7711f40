"""Finding the literals of a text."""

from retrieval.text.literals.dates import read_dates
from retrieval.text.literals.identifiers import read_codes, read_links, read_names, read_numeric_codes
from retrieval.text.literals.quantities import read_quantities
from retrieval.text.literals.scanner import Scanner
from retrieval.text.literals.times import read_times
from retrieval.text.literals.values import NO_CONVENTIONS, Conventions, Literal

# The most specific readers run first, since a date holds numbers and a link may hold anything.
_READERS = (read_links, read_dates, read_numeric_codes, read_times, read_codes, read_quantities, read_names)


def extract(text: str, language: str, conventions: Conventions = NO_CONVENTIONS) -> list[Literal]:
    """Returns the literals in order, never overlapping.

    `language` decides how `1.234` reads, and `05/08` too unless `conventions` gives the order of dates.
    """
    scanner = Scanner(text, language, conventions)
    for read in _READERS:
        read(scanner)
    return sorted(scanner.literals, key=lambda literal: literal.start)
