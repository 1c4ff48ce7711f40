"""Which sources really support a claim that passed."""

from contextlib import suppress

import inference
from verification.verifier.findings import Finding, locate
from verification.verifier.passages import Sources
from verification.verifier.windows import premise

_ENTAILED = 0.5
_MOST_CITED = 5


def supporting_sources(finding: Finding, sources: Sources, question: str) -> tuple[int, ...]:
    """Returns the numbers, from 1, of the sources that support the claim.

    It prefers cited sources that each suffice, then any one that suffices, then those needed together.
    """
    origins = {number: sources.passages[number].evidence.source + 1 for number in finding.window.whole}
    used = tuple(dict.fromkeys(origins.values()))
    cited = [number for number in finding.claim.cited if 1 <= number <= sources.count][:_MOST_CITED]
    if len(used) == 1 and set(cited) <= set(used):
        return used
    # With no time left to tell them apart, the sources that the claim was read against stand together.
    with suppress(inference.InferenceError):
        if confirmed := _confirmed(finding, cited, sources, question):
            return confirmed
        if len(used) == 1:
            return used
        if finding.whole.entailment < _ENTAILED:
            needed = finding.window.best if finding.best.entailment >= _ENTAILED else finding.window.needed
            return tuple(dict.fromkeys(origins[number] for number in needed))
        for source in used:
            own = [number for number in origins if origins[number] == source]
            if all(origins[holder] == source for holder in finding.literals.holders):
                (alone,) = inference.entail([(premise(own, sources), finding.literals.statement)])
                if alone.entailment >= _ENTAILED:
                    return (source,)
    return used


def _confirmed(finding: Finding, cited: list[int], sources: Sources, question: str) -> tuple[int, ...]:
    if not cited:
        return ()
    (vector,) = inference.embed([finding.claim.statement])
    pairs = {}
    for source in cited:
        if source - 1 in sources.origins:
            window, quick = locate(finding.claim, vector, sources, question, only=source)
            if not quick.vetoes:
                pairs[source] = premise(window.whole, sources), quick.statement
    results = inference.entail(list(pairs.values()))
    return tuple(
        source for source, result in zip(pairs, results, strict=True) if result.entailment >= _ENTAILED
    )
