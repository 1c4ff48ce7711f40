"""The sentences that might answer, scored by the reranker."""

import re
from dataclasses import dataclass

import inference
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found
from retrieval.search.ranking import sentence_scores
from retrieval.text.words import fold

PASSAGES = 3
SENTENCES = 7
# A sentence whose cheap score is this far behind the best one's is not worth the reranker's time.
_OUT_OF_REACH = 0.3
_POINTS_BACK = re.compile(
    r"\W*(?:(?:however|therefore|thus|also|then|but|and|porem|contudo|assim|mas|entao|no entanto),? )?"
    r"(?:it|its|they|their|he|his|she|her|this|these|that|those|such|both|the latter|the former|otherwise"
    r"|el[ae]s?|seus?|suas?|[dn]?ess[ae]s?|[dn]?est[ae]s?|isso|isto|tal|tais|amb[oa]s|caso contrario"
    r"|(?:abaixo|acima|depois|antes|alem|apesar) disso|(?:para|por|com) isso"
    r"|(?:after|above|below|in) (?:that|this)"
    r"|yes|no(?=[,.])|sim|nao(?=[,.]))\b"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    hit: Hit
    number: int  # of the sentence in its chunk
    guess: float  # its cheap score
    logit: float

    @property
    def text(self) -> str:
        return self.hit.sentence_texts[self.number]


def candidates(found: Found) -> list[Candidate]:
    on_subject = [hit for hit in found.hits if not hit.aside and hit.chunk.current_text]
    guesses: dict[str, tuple[float, Hit, int]] = {}
    for hit in sorted(on_subject, key=lambda hit: -hit.relevance)[:PASSAGES]:
        for number, score in enumerate(sentence_scores(found.query, hit, found.matches)):
            if _states_something(hit, number) and number not in hit.chunk.retired:
                # Overlapping chunks share sentences.
                guesses.setdefault(in_context(hit, number), (score + 0.3 * hit.relevance, hit, number))
    for text in _rows_about_less(found, guesses):
        del guesses[text]
    best = sorted(guesses, key=lambda text: -guesses[text][0])[:SENTENCES]
    best = [text for text in best if guesses[text][0] > guesses[best[0]][0] - _OUT_OF_REACH]
    return [
        Candidate(guesses[text][1], guesses[text][2], float(guesses[text][0]), logit)
        for text, logit in zip(best, inference.rerank(found.query.text, best), strict=True)
    ]


def _rows_about_less(found: Found, guesses: dict[str, tuple[float, Hit, int]]) -> list[str]:
    """All rows have their table's headers, so they score alike. The one with the subject is meant."""
    matched = {}
    for text, (_, hit, number) in guesses.items():
        if hit.chunk.sentences[number].kind == "row":
            terms = {*hit.sentence_terms[number], *hit.context_terms}
            keywords = {keyword.text for keyword in found.query.keywords if keyword.terms & terms}
            matched[text] = hit.chunk.document_id, keywords
    return [
        text
        for text, (document, keywords) in matched.items()
        if any(document == other and keywords < more for other, more in matched.values())
    ]


def in_context(hit: Hit, number: int) -> str:
    """The sentence as the reranker reads it: under its title and headings, after what it depends on."""
    earlier = antecedent(hit, number)
    before = "" if earlier is None else f"{hit.sentence_texts[earlier][-200:]} "
    return f"{hit.chunk.context}\n{before}{hit.sentence_texts[number]}".strip()


def antecedent(hit: Hit, number: int) -> int | None:
    """The sentence that this one needs: its list's lead-in, or what it points or replies to."""
    sentences, texts = hit.chunk.sentences, hit.sentence_texts
    if sentences[number].kind == "item":
        lead_in = next((n for n in reversed(range(number)) if sentences[n].kind != "item"), None)
        if lead_in is not None and texts[lead_in].endswith(":"):
            return lead_in
    if number == 0 or sentences[number - 1].kind in ("heading", "header"):
        return None
    follows_on = texts[number - 1].endswith(("?", ":")) or _POINTS_BACK.match(fold(texts[number][:60]))
    return number - 1 if follows_on else None


def _states_something(hit: Hit, number: int) -> bool:
    is_label = hit.chunk.sentences[number].kind in ("heading", "header")
    return not is_label and not hit.sentence_texts[number].endswith("?")
