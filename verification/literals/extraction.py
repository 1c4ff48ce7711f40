"""Finding the literals of a text."""

from verification.literals.dates import read_dates
from verification.literals.identifiers import read_codes, read_links, read_names, read_numeric_codes
from verification.literals.quantities import read_quantities
from verification.literals.scanner import Scanner
from verification.literals.times import read_times
from verification.literals.values import Literal

# The most particular shapes first: a date holds numbers, and a link may hold anything.
_READERS = (read_links, read_dates, read_numeric_codes, read_times, read_codes, read_quantities, read_names)


def extract(text: str, language: str) -> list[Literal]:
    """In the text's order, never overlapping. The language ("pt" or "en") settles `1.234` and `05/08`."""
    scanner = Scanner(text, language)
    for read in _READERS:
        read(scanner)
    return sorted(scanner.literals, key=lambda literal: literal.start)
