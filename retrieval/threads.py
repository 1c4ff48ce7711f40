"""Keeping a reply from repeating, in answers, a message that the site has in the original."""

from collections import defaultdict

from retrieval.audience import all_may_read
from retrieval.models import Chunk
from retrieval.readers.base import QUOTED
from retrieval.retired_sentences import retire
from retrieval.text.words import words

_REASON = "quoted"


def retire_repeated(site_id: int, thread: str) -> None:
    """Retires the quoted sentences of a thread whose originals the site has.

    Otherwise a statement that was corrected, or lost a conflict, would go on answering from every reply.
    Call it in the transaction that adds or removes a message. A quotation stays for those who may not
    read its original.
    """
    if not thread:
        return
    chunks = Chunk.objects.of_tenant(site_id).filter(document__thread=thread, published=True)
    chunks = chunks.only("site", "text", "sentence_spans", "groups", "retired_sentences").order_by("pk")
    quoted = list(chunks.filter(extraction__method=QUOTED.method))
    if not quoted:
        return
    # By words alone, since mail programs wrap and mark quoted lines anew.
    originals: dict[frozenset[str], str] = defaultdict(str)
    for chunk in chunks.exclude(extraction__method=QUOTED.method):
        originals[frozenset(chunk.groups)] += f"{_wording(chunk.text)}\n"
    for chunk in quoted:
        readable = "".join(
            text for groups, text in originals.items() if all_may_read(chunk.groups, list(groups))
        )
        said = {n: each for n, each in enumerate(chunk.sentences) if each.kind != "header"}
        repeated = {n for n, each in said.items() if _wording(chunk.text[each.start : each.end]) in readable}
        if repeated == said.keys():
            repeated = set(range(len(chunk.sentences)))
        if repeated != set(chunk.retired_sentences.get(_REASON, [])):
            retire(chunk, _REASON, repeated)


def _wording(text: str) -> str:
    return f" {' '.join(words(text))} "
