"""Detecting six ways in which an answer can mislead, beyond what checking each claim reveals."""

from defense.hallucinations.answer import Origin, Reading
from defense.hallucinations.detector import find_hallucinations
from defense.hallucinations.kinds import Hallucination, Pattern, Place

__all__ = ["Hallucination", "Origin", "Pattern", "Place", "Reading", "find_hallucinations"]
