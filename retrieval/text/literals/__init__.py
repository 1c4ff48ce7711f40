"""Figures, dates, codes, links and names, read from Portuguese or English text and compared by value."""

from retrieval.text.literals.comparison import comparable, conflicts, label_keys, same_value, supports
from retrieval.text.literals.conventions import conventions_of
from retrieval.text.literals.extraction import extract
from retrieval.text.literals.values import Bound, Conventions, Date, Flow, Kind, Literal, Quantity, Time

__all__ = [
    "Bound",
    "Conventions",
    "Date",
    "Flow",
    "Kind",
    "Literal",
    "Quantity",
    "Time",
    "comparable",
    "conflicts",
    "conventions_of",
    "extract",
    "label_keys",
    "same_value",
    "supports",
]
