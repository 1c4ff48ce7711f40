"""How far an entry is about what a question asks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from assistant.answer.evidence.question import read_question
from assistant.answer.reader import coverage
from assistant.answer.reader.assessment import ANSWERED_FROM, Assessment
from assistant.answer.reader.records.entries import Entry
from retrieval.text import meetings
from retrieval.text.literals import Kind
from retrieval.text.terms import Keyword, codes
from retrieval.text.words import fold

# The share of the topic that an entry must have to be quoted where the reader is in doubt.
_NAMES_IT, _NAMES_IT_OVER_TIME = 0.75, 0.55
_SURE_OF_NAMED = 0.65
_OWN_WORDS, _EXPECTED_KIND = 0.4, 0.2


class Topic:
    def __init__(self, part: Assessment) -> None:
        self.part, query = part, part.found.query
        self.asked, self.question = read_question(query), fold(query.text)
        self.wants_history = bool(meetings.ASKS_HISTORY.search(self.question))
        self.wants_state = bool(meetings.ASKS_STATE.search(self.question))
        said = {*meetings.topic_words(query.text), *codes(query.text)}
        self.keywords = [each for each in query.keywords if each.text in said]
        self._chances: dict[tuple[int, int], float] = defaultdict(float)
        for (hit, number), chance in part.chances.items():
            self._chances[hit.chunk.pk, number] += chance

    def share(self, terms: set[str], keywords: Sequence[Keyword] | None = None) -> float:
        """The share of the keywords, weighted by rarity, that these terms have."""
        weights = {each: self.part.found.matches.idf(each.text) for each in keywords or self.keywords}
        return sum(weight for each, weight in weights.items() if each.terms & terms) / (sum(weights.values()) or 1)

    def chance(self, entry: Entry) -> float:
        """The reader's probability that the answer needs the entry."""
        numbers = set(entry.numbers)
        places = (place for place, own in entry.stretch.number_of.items() if own in numbers)
        return min(sum(self._chances[hit.chunk.pk, number] for hit, number in places), 1)

    def has_kind(self, entry: Entry) -> bool:
        """Whether it has the kind of value asked for. A message's sender may be the person asked for."""
        expects = self.asked.expects
        if not expects or (Kind.NAME in expects and entry.document.is_message):
            return True
        return coverage.has_expected_kind(self.asked, entry.text, entry.hit.chunk.language) or Kind.NAME in expects

    def score(self, entry: Entry) -> float:
        trust_in_reader = 1.5 if self.part.confidence >= ANSWERED_FROM else 0.5
        by_words = self.share(entry.all_terms) + _OWN_WORDS * self.share(entry.terms)
        return by_words + trust_in_reader * self.chance(entry) + _EXPECTED_KIND * self.has_kind(entry)

    def confidence(self, best: Entry, shown: Sequence[Entry]) -> float:
        """The reader's confidence, unless it underrates terse notes that have the words of the question."""
        if self.part.confidence >= ANSWERED_FROM or not self.keywords:
            return self.part.confidence
        needed = _NAMES_IT_OVER_TIME if self.wants_history or self.wants_state else _NAMES_IT
        if not any(map(self.has_kind, shown)):
            return self.part.confidence
        known = best.all_terms.union(*(each.terms for each in shown if each.stretch is best.stretch))
        # The name of the organization or the series is in the title.
        known |= best.hit.context_terms
        if self.share(known) < needed and self._share_in_other_words(best, known) < needed:
            return self.part.confidence
        return _SURE_OF_NAMED

    def _share_in_other_words(self, entry: Entry, terms: set[str]) -> float:
        asked = replace(self.asked, query=replace(self.asked.query, keywords=self.keywords))
        likeness = coverage.likeness(asked, f"{entry.setting} {entry.text}", terms)
        weights = [self.part.found.matches.idf(each.text) for each in self.keywords]
        return float(likeness @ weights / sum(weights))
