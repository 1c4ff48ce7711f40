"""Choosing the few source sentences that a claim is read against."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from retrieval.text.literals import Date, Kind, supports
from retrieval.text.words import STOP_WORDS, stems, words
from verification.verifier.claims import Claim
from verification.verifier.sources import Sources

_CANDIDATES = 24
_ROWS_EMBEDDED = 16  # a sheet may have thousands, which their words tell apart
_MOST_NEEDED = 5
WINDOW_LENGTH, _FILLED_TO = 750, 420  # characters
BROAD_LENGTH, _MOST_IN_BROAD = 1500, 20
_OVERLAP_WEIGHT = 0.3  # added to the cosine, whose useful range is about this wide
_CITED_BONUS, _NAMED_BONUS = 0.02, 0.06
_MOST_SOURCES, _NEARLY_AS_CLOSE = 8, 0.15


@dataclass(frozen=True)
class Window:
    """Passages by their number, the best first."""

    needed: tuple[int, ...]  # each brings words of the claim that those before it lack
    nearby: tuple[int, ...]  # the next most similar, while there is room
    candidates: tuple[int, ...]  # those that may be read with the best

    @property
    def best(self) -> int:
        return self.needed[0]

    @property
    def whole(self) -> tuple[int, ...]:
        return self.needed + self.nearby


class Ranking:
    """The passages by how close they are to one claim."""

    def __init__(self, claim: Claim, sources: Sources) -> None:
        self.claim, self.sources = claim, sources
        # A name is stemmed by the language around it, which may not be the claim's.
        names = " ".join(each.text for each in claim.literals if each.kind is Kind.NAME)
        terms = claim.terms | (
            sources.postings.keys() & {t for each in STOP_WORDS for t in stems(names, each)}
        )
        self.weights = {term: sources.rarity(term) for term in sorted(terms)}
        # Figures are found by their value, once the words have chosen the statement.
        self._words = {term for term in terms if not term.isdigit()}
        total = sum(self.weights.values())
        self._overlaps = np.zeros(len(sources.passages))
        for term in self.weights.keys() & sources.postings.keys():
            self._overlaps[sources.postings[term]] += self.weights[term] / total
        self._rows = sources.rows[_best_first(self._overlaps[sources.rows])[:_ROWS_EMBEDDED]]
        said = set(words(claim.statement))
        senders = {text.frame.sender for text in sources.records.values()}
        self._writers = {sender for sender in senders if said.intersection(words(sender)[:1])}

    @property
    def texts(self) -> list[str]:
        """What it needs vectors of, besides the sources' prose."""
        return [self.claim.statement, *self.sources.readings(self._rows)]

    @cached_property
    def cosines(self) -> np.ndarray:
        sources, vectors = self.sources, self.sources.vectors(self.texts)
        cosines = np.zeros(len(sources.passages))
        cosines[self._rows] = vectors[1:] @ vectors[0]
        if len(sources.prose):
            cosines[sources.prose] = sources.prose_vectors @ vectors[0]
        return cosines

    @cached_property
    def likeness(self) -> np.ndarray:
        return self.cosines + _OVERLAP_WEIGHT * self._overlaps

    @cached_property
    def scores(self) -> np.ndarray:
        bonuses = np.zeros(len(self.sources.texts))
        bonuses[[n - 1 for n in self.claim.cited if 0 < n <= len(bonuses)]] = _CITED_BONUS
        for number, text in self.sources.records.items():
            bonuses[number] += _NAMED_BONUS * (
                self.is_of_its_day(number) + (text.frame.sender in self._writers)
            )
        return self.likeness + bonuses[self.sources.source_of]

    @cached_property
    def order(self) -> list[int]:
        return _best_first(self.scores).tolist()

    def is_of_its_day(self, source: int) -> bool:
        """Whether the claim names the day or month of this message or meeting."""
        day = self.sources.texts[source].frame.date
        dates = (each for each in self.claim.literals if isinstance(each.value, Date) and each.value.month)
        return day is not None and any(supports(day, each) for each in dates)

    @cached_property
    def _reports_one_writer(self) -> bool:
        """Whether the claim opens with the name of a sender, and names no other."""
        return len(self._writers) == 1 and any(
            each.kind is Kind.NAME and each.start == 0 and words(each.text)[0] in words(min(self._writers))
            for each in self.claim.literals
        )

    def windows(self) -> Iterator[Window]:
        """Yields the closest source's window, one that adds what others bring, then the next sources'."""
        _, firsts = np.unique(self.sources.source_of[self.order], return_index=True)
        least = self.scores[self.order[0]] - _NEARLY_AS_CLOSE
        for place, best in enumerate(self.order[at] for at in sorted(firsts)[:_MOST_SOURCES]):
            source = self.sources.passages[best].source
            if self.scores[best] < least and not self.is_of_its_day(source):
                continue
            if self.sources.passages[best].is_row:
                yield self._window([self._row_by_words(source)])
            yield self.window_in(source)
            if place < 2 and self._is_led_by_its_best(wider := self._window(self._read_with(best))):
                yield wider

    def _row_by_words(self, source: int) -> int:
        """The passage that the claim's words pick out, since a wrong figure points at another row."""
        return max(
            self._in_source(source), key=lambda number: len(self._words & self.sources.passages[number].terms)
        )

    def broad_window(self) -> Window | None:
        """Much more of a long text, for a claim that sums it up."""
        best, chosen = self.sources.passages[self.order[0]], self.order[:1]
        if best.is_record or len(best.origin.text) <= BROAD_LENGTH:
            return None
        joining = self._read_with(self.order[0])
        for number in joining[1:_MOST_IN_BROAD]:
            if self._length([*chosen, number]) <= BROAD_LENGTH:
                chosen.append(number)
        usual = self._window(joining)
        return replace(usual, nearby=tuple(number for number in chosen if number not in usual.needed))

    def _is_led_by_its_best(self, window: Window) -> bool:
        """Whether the best passage's message says most. If not, its sender would vouch for another's."""
        best, said = self.sources.passages[window.best], defaultdict[int, set[str]](set)
        for passage in (self.sources.passages[number] for number in window.needed):
            said[passage.source] |= self._words & passage.terms
        return not best.frame.sender or len(said[best.source]) == max(map(len, said.values()))

    def coverage(self, window: Window) -> float:
        return sum(self.weights[term] for term in sorted(self._words & self.sources.terms_of(window.whole)))

    def window_in(self, source: int) -> Window:
        return self._window(self._in_source(source))

    def _in_source(self, source: int) -> list[int]:
        own = self.sources.numbers_in[source]
        return [own[at] for at in _best_first(self.scores[own.start : own.stop])[:_CANDIDATES]]

    def _read_with(self, best: int) -> list[int]:
        """Returns the best passage and those that may complete it. Another meeting's never do.

        Nor do other people's messages, for a claim of what one of them said or did.
        """
        origin = self.sources.passages[best].origin

        def may_join(number: int) -> bool:
            other = self.sources.passages[number].origin
            if origin.frame.sender and other.thread == origin.thread:
                return other.frame.sender == origin.frame.sender or not self._reports_one_writer
            return other.document == origin.document or not (origin.frame.day or other.frame.day)

        others = (number for number in self.order if number != best and may_join(number))
        return [best, *islice(others, _CANDIDATES - 1)]

    def _window(self, candidates: Sequence[int]) -> Window:
        passages = self.sources.passages
        needed = list(candidates[:1])
        # Values of two rows make no statement. Only a computation brings rows together.
        prose = [
            number for number in candidates if not (passages[number].is_row and passages[needed[0]].is_row)
        ]
        while len(needed) < _MOST_NEEDED:
            missing = self._words - self.sources.terms_of(needed)
            gains = {
                number: sum(self.weights[term] for term in sorted(brought))
                for number in prose
                if (brought := missing & passages[number].terms)
                and self._length([*needed, number]) <= WINDOW_LENGTH
            }
            if not gains:
                break
            needed.append(max(gains, key=lambda number: gains[number] * self.scores[number] ** 2))
        chosen = list(needed)
        # The sentences around the best often say whom or what it is about.
        beside = [number for number in (needed[0] - 1, needed[0] + 1) if number in prose]
        for number in dict.fromkeys([*prose[:3], *beside, *prose[3:6]]):
            is_near = passages[number].source in {passages[each].source for each in needed}
            room = WINDOW_LENGTH if len(chosen) == 1 else _FILLED_TO
            if number not in chosen and is_near and self._length([*chosen, number]) <= room:
                chosen.append(number)
        return Window(tuple(needed), tuple(chosen[len(needed) :]), tuple(candidates))

    def _length(self, numbers: Sequence[int]) -> int:
        return sum(len(self.sources.passages[n].reading) for n in self.sources.with_context(numbers))


def _best_first(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")
