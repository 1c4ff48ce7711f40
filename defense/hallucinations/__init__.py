"""The six ways in which an answer can mislead that checking its claims one by one does not name."""

from defense.hallucinations.finding import find_hallucinations
from defense.hallucinations.kinds import Hallucination, Pattern, Place
from defense.hallucinations.reading import Origin, Reading

__all__ = ["Hallucination", "Origin", "Pattern", "Place", "Reading", "find_hallucinations"]
