"""What kind of query it is, which sets the weights of fusion."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

import inference
from retrieval.text.questions import QUESTION_WORD
from retrieval.text.words import fold, words

Embed = Callable[[Sequence[str], str], np.ndarray]


@dataclass(frozen=True)
class Intent:
    name: str
    semantic: float
    keyword: float
    recency: float
    factual: bool = False


QUESTION = Intent("question", 0.70, 0.25, 0.05, factual=True)
FACT_CHECK = Intent("fact_check", 0.50, 0.45, 0.05, factual=True)
MULTI_HOP = Intent("multi_hop", 0.65, 0.30, 0.05, factual=True)
COMPARISON = Intent("comparison", 0.65, 0.30, 0.05, factual=True)
SEARCH = Intent("search", 0.55, 0.35, 0.10)
SUMMARY = Intent("summary", 0.75, 0.15, 0.10)
SMALL_TALK = Intent("small_talk", 0.50, 0.20, 0.30)
OTHER = Intent("other", 0.60, 0.30, 0.10)

_WORDING = [
    (
        COMPARISON,
        r"\b(compar[ea]r?|comparacao|versus|vs|differences? between|diferencas? entre|differs? from)\b",
    ),
    (FACT_CHECK, r"\b(is it (true|correct)|e (verdade|correto)|procede que|confirm[ea]? (that|que|se))\b"),
    (SUMMARY, r"\b(summari[sz]e|summary of|overview of|resuma|resumir|resumo d[aeo]s?|visao geral)\b"),
    (MULTI_HOP, rf"\b({QUESTION_WORD})\b.{{3,200}}\b(and|e) ({QUESTION_WORD})\b"),
    (SEARCH, r"^(find|search|show me|list|busque|buscar|procure|encontre|liste|mostre)\b"),
    (QUESTION, rf"\?|\b({QUESTION_WORD})\b"),
]
_EXAMPLES = {
    "hello, good morning": SMALL_TALK,
    "olá, bom dia, tudo bem": SMALL_TALK,
    "thank you very much": SMALL_TALK,
    "muito obrigado": SMALL_TALK,
    "give me the main points of this document": SUMMARY,
    "me dê os pontos principais deste documento": SUMMARY,
    "documents and files about this subject": SEARCH,
    "documentos e arquivos sobre este assunto": SEARCH,
}
_LIKE_AN_EXAMPLE = 0.8
_SHORTEST_STATEMENT = 6


def intent_of(text: str, vector: np.ndarray, model: str, embed: Embed = inference.embed) -> Intent:
    """Classifies a query by wording, else by likeness to examples. `embed` must be what made `vector`."""
    folded = fold(text)
    for intent, pattern in _WORDING:
        if re.search(pattern, folded):
            return intent
    similarity = _example_vectors(model, embed) @ vector
    if similarity.max() >= _LIKE_AN_EXAMPLE:
        return list(_EXAMPLES.values())[int(similarity.argmax())]
    is_statement = text.rstrip().endswith(".") and len(words(text)) >= _SHORTEST_STATEMENT
    return FACT_CHECK if is_statement else OTHER


@cache
def _example_vectors(model: str, embed: Embed) -> np.ndarray:
    return embed(list(_EXAMPLES), model)
