"""Passages that may help: in place of an answer, or beside one that may have left something out."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from assistant.answer.reader.assessment import Assessment
from assistant.answer.reader.passages import readable
from assistant.answer.types.blocks import Block
from assistant.answer.types.reply import NEAREST_OFFERED
from retrieval.search.hits import Hit

_NOTHING_UNDER = -3.5  # the reader's logit
_ROOM = 3300  # characters, for an answer with the passages beside it
_MAY_ADD = 0.01  # the summed chance of a passage's sentences that the answer lacks


def in_place_of_answer(parts: Sequence[Assessment]) -> list[Hit]:
    rankings = [
        list(
            dict.fromkeys(
                hit for hit in part.found.hits if not hit.aside and readable(hit) and _bears_on(part, hit)
            )
        )
        for part in parts
        if any(_bears_on(part, hit) for hit in {hit for hit, _ in part.chances})
    ]
    hits = {hit.chunk.pk: hit for rank in zip_longest(*rankings) for hit in rank if hit}
    return list(hits.values())[:NEAREST_OFFERED]


def _bears_on(part: Assessment, hit: Hit) -> bool:
    """Whether a passage is worth offering: the reader sees some relevance, or it has half of the keywords."""
    keywords = part.found.query.keywords
    return hit.logit >= _NOTHING_UNDER or 2 * sum(bool(k.terms & hit.terms) for k in keywords) >= len(
        keywords
    )


def beside_answer(parts: Sequence[Assessment], blocks: Sequence[Block]) -> list[Hit]:
    quoted = {quotation.text for block in blocks for quotation in block.quotations}
    left_out: dict[Hit, float] = defaultdict(float)
    for part in parts:
        for (hit, number), chance in part.chances.items():
            left_out[hit] += chance * (hit.sentence_texts[number] not in quoted)
    ranked = sorted((hit for hit in left_out if left_out[hit] >= _MAY_ADD), key=lambda hit: -left_out[hit])
    offered, room = [], _ROOM - sum(map(len, quoted))
    for hit in {hit.chunk.pk: hit for hit in ranked if hit.chunk.pk}.values():
        if len(hit.chunk.text) <= room:
            offered.append(hit)
            room -= len(hit.chunk.text)
    return offered[:NEAREST_OFFERED]
