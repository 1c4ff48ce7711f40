"""Answers from minutes and mail, where it matters when something was said, and by whom."""
