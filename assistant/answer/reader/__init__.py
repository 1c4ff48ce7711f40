"""Deciding whether the passages answer, and with which of their sentences."""
