"""Whether the evidence has a name that the claim gives."""

from retrieval.text.literals import Literal
from retrieval.text.names import looks_translated
from retrieval.text.words import words
from verification.verifier import occasions
from verification.verifier.names import Vocabulary, name_words
from verification.verifier.quick_pass.check import Check, Veto


def check_name(check: Check, name: Literal) -> None:
    sources, own = check.sources, name_words(name)
    if name.loose and not any(map(sources.is_proper, own)):
        return
    if occasions.names_another_sender(check.claim, name, check.best, sources):
        check.vetoes.append(Veto(name))
        return
    wordings = sources.wordings_of(check.near)
    lacking = Vocabulary(wordings).unknown_words(name)
    nowhere = set(lacking).intersection(sources.vocabulary.unknown_words(name))
    if check.is_translated:
        read = " ".join(text for text, _ in wordings)
        translated = {word for word in nowhere if looks_translated(word, read)}
        lacking, nowhere = [word for word in lacking if word not in translated], nowhere - translated
    is_shortened = len(lacking) < len(own) and not (nowhere or check.best.is_row)  # "Ana" for "Ana Reis"
    if not lacking or is_shortened:
        return
    holders = (n for n in check.further if set(lacking) <= set(words(sources.wordings_of([n])[-1][0])))
    if (holder := next(holders, None)) is not None:
        check.holders.append(holder)
    elif not _may_go_unsaid(check, lacking, nowhere):
        check.vetoes.append(Veto(name))


def _may_go_unsaid(check: Check, lacking: list[str], nowhere: set[str]) -> bool:
    # Places, peoples and acronyms change with the language, and the models know them.
    if (check.is_translated and nowhere) or set(lacking) <= set(words(check.claim.question)):
        return True
    # Prose leaves its topic and its own organization unsaid. A row is one of many alike.
    return not nowhere and not check.best.is_row
