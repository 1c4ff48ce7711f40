"""Answers computed from tables: from a question to a closed query, and from its result to a reply."""
