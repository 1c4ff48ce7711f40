"""Quoted answers made by hand, for tests of what happens to one afterwards."""

from assistant.answer.types.blocks import Block, Quotation, QuotedLine


def paragraph(source, *sentences, label=""):
    return Block((QuotedLine(tuple(Quotation(source, sentence) for sentence in sentences)),), label)
