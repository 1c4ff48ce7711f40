"""A candidate chunk of a search."""

from dataclasses import dataclass
from functools import cached_property

from retrieval.models import Chunk
from retrieval.text.terms import index_terms


@dataclass(eq=False)
class Hit:
    """A candidate chunk, with the scores that each stage of the search adds."""

    chunk: Chunk
    whole_cosine: float
    sentence_cosines: list[float]
    bm25: float
    aside: bool = False  # the query singles out other documents
    off_topic: float = 0  # from 0 to 1: how far it is from what was said just before the query
    fused: float = 0
    logit: float = 0  # from the reranker
    relevance: float = 0

    @property
    def rank_score(self) -> float:
        return self.relevance * self.chunk.trust_score

    @cached_property
    def sentence_texts(self) -> list[str]:
        return [self.chunk.text[sentence.start : sentence.end] for sentence in self.chunk.sentences]

    @cached_property
    def sentence_terms(self) -> list[set[str]]:
        return [set(index_terms(text, self.chunk.language)) for text in self.chunk.searched_sentences]

    @cached_property
    def context_terms(self) -> set[str]:
        return set(index_terms(self.chunk.context, self.chunk.language))

    @cached_property
    def terms(self) -> set[str]:
        return self.context_terms.union(*self.sentence_terms)
