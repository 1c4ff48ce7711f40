"""A stretch of a document for reading: its chunks joined, each sentence once, with one passage marked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from retrieval.models import Chunk
from retrieval.readers.base import Location

# Location keys to hide: the text or the page's heading shows the first three, and lines are reflowed.
_NOT_SHOWN = ("heading", "speaker", "message", "line")


@dataclass(frozen=True)
class Marked:
    """A span of a chunk's text."""

    chunk: Chunk
    start: int
    end: int


@dataclass(frozen=True)
class Run:
    text: str
    marked: bool = False
    retired: bool = False


@dataclass
class Paragraph:
    kind: str
    language: str
    place: Location  # the location keys that changed since the last paragraph; all, if it is marked
    runs: list[Run] = field(default_factory=list)
    correction: Chunk | None = None  # set if the paragraph is a person's correction, not the file's text
    opens_passage: bool = False

    @property
    def is_marked(self) -> bool:
        return any(run.marked for run in self.runs)


def lay_out(chunks: Sequence[Chunk], corrected: Sequence[Chunk], marked: Marked | None) -> list[Paragraph]:
    """Joins chunks into paragraphs. Each of `corrected` follows the chunk whose offsets it shares."""
    span = range(0)
    if marked and marked.chunk not in corrected:
        span = range(marked.chunk.start + marked.start, marked.chunk.start + marked.end)
    corrections = defaultdict(list)
    for each in corrected:
        corrections[each.start].append(each)
    paragraphs: list[Paragraph] = []
    place: Location = {}
    shown_to = 0
    for chunk in chunks:
        for number, sentence in enumerate(chunk.sentences):
            start, end = chunk.start + sentence.start, chunk.start + sentence.end
            if start < shown_to:  # chunks overlap
                continue
            gap = chunk.text[chunk.sentences[number - 1].end : sentence.start] if number else "\n"
            here = {name: at for name, at in sentence.location.items() if name not in _NOT_SHOWN}
            if "\n" in gap or here != place or paragraphs[-1].correction:
                moved = {name: at for name, at in here.items() if place.get(name) != at}
                paragraphs.append(Paragraph(sentence.kind, chunk.language, moved))
            else:
                paragraphs[-1].runs.append(Run(gap, shown_to - 1 in span and start in span))
            is_marked = start < span.stop and end > span.start
            # Quoted mail is retired when its original is stored, which does not make it outdated.
            retired = number in chunk.retired and not chunk.is_quoted
            text = chunk.text[sentence.start : sentence.end].rstrip()  # a quarantine's mark is padded
            retired &= not any(
                text in each.current_text for each in corrections[chunk.start]
            )  # a sentence that a correction repeats is still current
            paragraphs[-1].runs.append(Run(text, is_marked, retired))
            if is_marked and not any(run.marked for run in paragraphs[-1].runs[:-1]):
                paragraphs[-1].place = here
            place, shown_to = here, end
        for each in corrections.pop(chunk.start, []):
            run = Run(
                each.current_text or each.text, each == (marked and marked.chunk), not each.current_text
            )
            paragraphs.append(Paragraph("correction", each.language, {}, [run], each))
    for paragraph in paragraphs:
        if paragraph.is_marked:
            paragraph.opens_passage = True
            break
    return paragraphs
