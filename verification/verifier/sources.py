"""The sources of one verification, with the indexes that spare each claim a pass over all of them."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

import inference
from retrieval.text.language import detect_language
from retrieval.text.literals import Kind
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import fold, stems, words
from verification.verifier.arithmetic import BACKWARDS, Mention
from verification.verifier.lists import Lists
from verification.verifier.markup import wording
from verification.verifier.names import Vocabulary
from verification.verifier.passages import SPEAKER, Passage, lines_of, passages_of, with_context
from verification.verifier.results import Evidence
from verification.verifier.source_texts import SourceText
from verification.verifier.tables import Tables

_LONGEST_QUOTED_RUN = 4


class Sources:
    def __init__(self, texts: Sequence[str | SourceText]) -> None:
        self.texts = [SourceText(text) if isinstance(text, str) else text for text in texts]
        self.passages: list[Passage] = []
        self.numbers_in: list[range] = []  # each source's passages
        self.frame_terms: list[frozenset[str]] = []
        self._quotable: dict[str, dict[int, Evidence]] = defaultdict(dict)
        self._latest = {each.thread: each.moment for each in sorted(self.texts, key=lambda text: text.moment)}
        self._vectors: dict[str, np.ndarray] = {}
        self._proper: dict[str, bool] = {}
        self._mentions: dict[int, list[Mention]] = {}
        self._lists: dict[int, Lists] = {}
        for number, text in enumerate(self.texts):
            self._read(number, text)

    def quoted(self, sentence: str) -> tuple[Evidence, ...]:
        """Where this is a whole sentence word for word, once for each source, unless a later one follows."""
        quotes = tuple(self._quotable.get(wording(sentence), {}).values())
        origins = (self.texts[quote.source] for quote in quotes)
        return () if any(map(self.is_followed, origins)) else quotes

    def is_followed(self, origin: SourceText) -> bool:
        return bool(origin.thread) and origin.moment < self._latest[origin.thread]

    def embed(self, texts: Iterable[str]) -> None:
        """Gets the vectors that these texts lack, in one call. The first call takes all the prose too."""
        wanted = dict.fromkeys([*texts, *([] if self._vectors else self.readings(self.prose))])
        if new := [text for text in wanted if text not in self._vectors]:
            self._vectors |= zip(new, inference.embed(new), strict=True)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        self.embed(texts)
        return np.array([self._vectors[text] for text in texts])

    def readings(self, numbers: Iterable[int]) -> list[str]:
        return [self.passages[number].reading for number in numbers]

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero([passage.is_row for passage in self.passages])

    @cached_property
    def prose(self) -> np.ndarray:
        return np.flatnonzero([not passage.is_row for passage in self.passages])

    @cached_property
    def prose_vectors(self) -> np.ndarray:
        return self.vectors(self.readings(self.prose))

    @cached_property
    def source_of(self) -> np.ndarray:
        return np.array([passage.source for passage in self.passages])

    @cached_property
    def records(self) -> dict[int, SourceText]:
        """The sources that have a sender or a day."""
        return {n: text for n, text in enumerate(self.texts) if text.frame.sender or text.frame.day}

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.passages)

    def mentions(self, number: int) -> list[Mention]:
        """The figures and dates of a passage."""
        if number not in self._mentions:
            passage = self.passages[number]
            figures = [each for each in passage.literals if each.kind is not Kind.NAME]
            counts_back = bool(figures and BACKWARDS.search(fold(passage.reading)))
            self._mentions[number] = [Mention(each, number, counts_back=counts_back) for each in figures]
        return self._mentions[number]

    def lists_in(self, source: int) -> Lists:
        if source not in self._lists:
            self._lists[source] = Lists(self.passages, self.numbers_in[source])
        return self._lists[source]

    def with_context(self, numbers: Collection[int]) -> list[int]:
        return with_context(self.passages, numbers)

    def terms_of(self, numbers: Collection[int]) -> frozenset[str]:
        """The words of these passages, their contexts and their frames."""
        read = [self.passages[number] for number in self.with_context(numbers)]
        return frozenset().union(*(each.terms | self.frame_terms[each.source] for each in read))

    @cached_property
    def postings(self) -> dict[str, np.ndarray]:
        """For each word, the passages that have it themselves or in their context or frame."""
        found = defaultdict(list)
        for number in range(len(self.passages)):
            inference.check_time()
            for term in self.terms_of([number]):
                found[term].append(number)
        return {term: np.array(numbers) for term, numbers in found.items()}

    def wordings_of(self, numbers: Iterable[int]) -> list[tuple[str, str]]:
        """The frames and then the readings of these passages, each with its language."""
        read = [self.passages[number] for number in numbers]
        frames = {(f"{each.frame.title} {each.frame.sender}", each.language) for each in read}
        return [*sorted(frames), *((each.reading, each.language) for each in read)]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.wordings_of(range(len(self.passages))))

    def is_proper(self, word: str) -> bool:
        """Whether the word is written only as a name, and not just because it opens a sentence."""
        if word not in self._proper:
            having = (self.passages[number] for number in self._with_word.get(word, ()))
            names = (f.text for each in having for f in each.literals if f.kind is Kind.NAME and not f.loose)
            self._proper[word] = word not in self._common_words and (
                word in self._speakers or any(word in words(name) for name in names)
            )
        return self._proper[word]

    @cached_property
    def _with_word(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, passage in enumerate(self.passages):
            for word in set(words(passage.reading)):
                found[word].append(number)
        return found

    @cached_property
    def _common_words(self) -> set[str]:
        return set(
            words(" ".join(word for each in self.passages for word in each.reading.split() if word.islower()))
        )

    @cached_property
    def _speakers(self) -> set[str]:
        names = [found[1] for passage in self.passages if (found := SPEAKER.match(passage.reading))]
        return set(words(" ".join([*names, *(text.frame.sender for text in self.texts)])))

    @cached_property
    def day_first(self) -> bool | None:
        """The order of dates, if the sources that show one agree."""
        orders = {passage.conventions.day_first for passage in self.passages} - {None}
        return orders.pop() if len(orders) == 1 else None

    def rarity(self, term: str) -> float:
        return math.log(1 + len(self.passages) / max(1, len(self.postings.get(term, ()))))

    def _read(self, source: int, origin: SourceText) -> None:
        text, language, first = origin.text, detect_language(origin.text), len(self.passages)
        self.frame_terms.append(frozenset(stems(f"{origin.frame.title} {origin.frame.sender}", language)))
        lines = lines_of(origin, language)
        self.passages += passages_of(source, origin, lines, language, first)
        self.numbers_in.append(range(first, len(self.passages)))
        runs = [
            (line.start, last.end)
            for number, (line, _) in enumerate(lines)
            for last, _ in lines[number : number + _LONGEST_QUOTED_RUN]
        ]
        for start, end in dict.fromkeys([*runs, *sentence_spans(text, language)]):
            inference.check_time()
            quote = text[start:end]
            self._quotable[wording(quote)].setdefault(source, Evidence(source, start, end, quote))
