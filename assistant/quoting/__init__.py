"""Answers made of the sources' own sentences: which sentences, with what context, and whether at all."""
