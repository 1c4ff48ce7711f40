"""Measuring and fitting. Nothing that answers a question imports this package."""
