"""Evidence as the checker is given it, in training and in use."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from retrieval.text.literals import Date, Kind, Literal, supports

_TITLE_START, _TITLE_END = 50, 80  # characters kept of a long one: the document, and the nearest heading
_UNTICKED = re.compile(r"(?:\[ \]|☐) ")
_ADDRESS = re.compile(r" \(https?://\S+\)")


@dataclass(frozen=True)
class Frame:
    """What holds for every sentence of a source."""

    title: str = ""  # with its headings and lead-ins
    sender: str = ""
    day: date | None = None  # of a message or a meeting

    @property
    def date(self) -> Literal | None:
        if not (day := self.day):
            return None
        return Literal(
            Kind.DATE, day.isoformat(), 0, 0, Date(day.year, day.month, day.day, weekday=day.weekday())
        )

    def spelled_for(self, claimed: Sequence[Literal]) -> str:
        """Spells the day as the claim does, since a model can't tell that two spellings are one date."""
        days = [
            each for each in claimed if each.kind is Kind.DATE and self.date and supports(self.date, each)
        ]
        day = max((each.text for each in days), key=len, default=self.day.isoformat() if self.day else "")
        said = ", ".join(filter(None, [self.sender, day]))
        title = self.title
        if len(title) > _TITLE_START + _TITLE_END:
            title = f"{title[:_TITLE_START].rpartition(' ')[0]} > {title[-_TITLE_END:].partition(' ')[2]}"
        return " | ".join(filter(None, [title, said]))


ASKER = Frame("Asker")
COMPUTED = Frame("Computed")


def premise(sentences: Iterable[tuple[Frame, str]], claimed: Sequence[Literal] = ()) -> str:
    """Joins the sentences, each run of them after its frame. `claimed` are the claim's literals."""
    runs = []
    for frame, run in groupby(dict.fromkeys(sentences), key=lambda sentence: sentence[0]):
        texts = [text if text.endswith(tuple(".!?:;,")) else f"{text}." for _, text in run]
        opening = frame.spelled_for(claimed)
        runs.append(" ".join([f"[{opening}]", *texts] if opening else texts))
    # A model hardly sees an empty box, and has no word for these signs.
    text = _UNTICKED.sub("[not present, not done] ", " ".join(runs)).replace("☒", "[x]")
    # An address costs many tokens, and matters only to a claim that gives one.
    return text if any(each.kind is Kind.LINK for each in claimed) else _ADDRESS.sub("", text)
