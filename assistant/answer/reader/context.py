"""What a sentence leans on: the lines that it hangs from, and the sentence that it points back to."""

from retrieval.layout import Line, ancestors
from retrieval.search.hits import Hit
from retrieval.text.references import follows_on

_LONGEST_EARLIER = 200


def line_with(hit: Hit, number: int) -> Line:
    return next(line for line in hit.chunk.lines if number in line.numbers)


def leaned_on(hit: Hit, number: int) -> list[int]:
    lines, texts = hit.chunk.lines, hit.sentence_texts
    above = [lines[index].numbers[-1] for index in ancestors(lines, lines.index(line_with(hit, number)))]
    after_text = number > 0 and hit.chunk.sentences[number - 1].kind not in ("heading", "header")
    points_back = after_text and follows_on(texts[number - 1], texts[number])
    return sorted({*above, *([number - 1] if points_back else [])})


def terms_in_context(hit: Hit, number: int) -> set[str]:
    return hit.context_terms.union(*(hit.sentence_terms[n] for n in [*leaned_on(hit, number), number]))


def in_context(hit: Hit, number: int) -> str:
    earlier = [hit.sentence_texts[n][-_LONGEST_EARLIER:] for n in leaned_on(hit, number)]
    return f"{hit.chunk.context}\n{' '.join([*earlier, hit.sentence_texts[number]])}".strip()
