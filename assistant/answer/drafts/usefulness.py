"""Whether what is left of a draft still answers the question: being true is not enough."""

import inference
from assistant.answer.types.reply import CheckedDraft, Gathered
from verification.verifier.markup import plain

# Thresholds on the reranker's logit. A right answer in other words than the question's can score -4, so
# between _IRRELEVANT and _RELEVANT a text is compared with its alternatives.
_IRRELEVANT = -6.0
_RELEVANT = 3.0
_MARGIN = 2.5
_MAY_ANSWER = -2.0  # the reader's logit


def is_useful(kept: CheckedDraft, whole: CheckedDraft, gathered: Gathered) -> bool:
    """Whether the pruned draft is about as relevant as the whole draft and as what retrieval found."""
    quoted = " ".join(each.text for block in gathered.quoted[:1] for each in block.quotations)
    evidence = " ".join(e.text for claim in kept.verification.claims for e in claim.evidence[:1])
    texts = [kept.draft.text, whole.draft.text, evidence, quoted or gathered.passages[0].text]
    try:
        own, uncut, grounds, retrieved = inference.rerank(gathered.question, [plain(text) for text in texts])
        (reading,) = inference.read([(gathered.question, "", evidence)])
    except inference.InferenceError:
        return False
    # A terse "45 days" scores low, so the score of its evidence (`grounds`) counts too.
    # The reranker can underrate a right answer to everyday wording, so the reader may overrule it.
    is_relevant = own > _IRRELEVANT or reading.passage > _MAY_ANSWER
    return is_relevant and _keeps_up(own, uncut) and _keeps_up(max(own, grounds), retrieved)


def _keeps_up(logit: float, rival: float) -> bool:
    return logit >= min(_RELEVANT, rival - _MARGIN)
