"""Finding the names and aliases of concepts in a text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from retrieval.text.words import FUNCTION_WORDS, fold
from trust.models import Concept, Ontology

_WORD = re.compile(r"[^\W_]+")
_LONGEST_NAME = 12  # words
_LONGEST_ACRONYM = 6


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    concepts: frozenset[int]  # more than one where they share the name


class Vocabulary:
    def __init__(self, concepts: Iterable[tuple[int, str, Sequence[str]]]) -> None:
        self.names = {pk: [name, *aliases] for pk, name, aliases in concepts}
        self._by_key: dict[tuple[str, ...], list[tuple[int, bool]]] = defaultdict(list)
        for pk, names in self.names.items():
            for name in names:
                is_acronym = name.isupper() and len(name) <= _LONGEST_ACRONYM
                self._by_key[tuple(map(_singular, _WORD.findall(name)))].append((pk, is_acronym))
        self._openings = {key[0] for key in self._by_key if key}

    def mentions(self, text: str, any_case: bool = False) -> Iterator[Mention]:
        """Yields the longest name at each place. An acronym must be in capitals, except with `any_case`."""
        found = list(_WORD.finditer(text))
        keys = [_singular(word[0]) for word in found]
        free = 0
        for first in (n for n, key in enumerate(keys) if key in self._openings):
            for last in reversed(
                range(first, min(first + _LONGEST_NAME, len(keys))) if first >= free else ()
            ):
                start, end = found[first].start(), found[last].end()
                written = text[start:end]
                capitals = written.removesuffix("s").isupper() or (
                    any_case and fold(written) not in FUNCTION_WORDS
                )
                named = self._by_key.get(tuple(keys[first : last + 1]), ())
                if concepts := frozenset(pk for pk, is_acronym in named if capitals or not is_acronym):
                    yield Mention(start, end, concepts)
                    free = last + 1
                    break

    def rewordings(self, question: str) -> list[str]:
        """The question with a concept called by each of its other names."""
        return [
            question[: mention.start] + name + question[mention.end :]
            for mention in self.mentions(question, any_case=True)
            if len(mention.concepts) == 1  # a guess at an ambiguous name would answer another question
            for name in self.names[min(mention.concepts)]
            if fold(name) != fold(question[mention.start : mention.end])
        ]


def _singular(word: str) -> str:
    """Folds the word and drops a plural s. "PCs" becomes "pc", but the short "ISS" keeps its s."""
    plural = len(word) > 3 or (len(word) == 3 and word[:-1].isupper() and word[-1] == "s")
    return fold(word).removesuffix("s") if plural else fold(word)


def vocabulary_of(site_id: int) -> Vocabulary:
    ontology = Ontology.unscoped.filter(organization__sites=site_id).first()
    return _vocabulary(ontology.organization_id, ontology.version) if ontology else Vocabulary([])


@lru_cache(maxsize=16)
def _vocabulary(organization_id: int, version: UUID) -> Vocabulary:
    return Vocabulary(Concept.objects.of_tenant(organization_id).values_list("pk", "name", "aliases"))
